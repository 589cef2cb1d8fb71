# A push renders, and a pipeline schedule ticks.
# "New pipeline" is a form that wakes or stops an app, and ticks if it names none.
# All need KPARK_TOKEN, a protected and masked CI/CD variable with an access token that may push.
spec:
  inputs:
    action:
      description: What to do
      options: [start, stop]
      default: start
    app:
      description: The app, as NAME or NAMESPACE/NAME
      default: ""
    hours:
      description: For how many hours, up to 24
      default: "2"
    reason:
      description: Why
      default: ""
---
workflow:
  auto_cancel:
    # By default, a newer commit would cancel a render or a form that waits for a runner.
    on_new_commit: interruptible

variables:
  # What was typed goes through variables that aren't expanded, and so stays text.
  FORM_ACTION: { value: "$[[ inputs.action ]]", expand: false }
  FORM_APP: { value: "$[[ inputs.app ]]", expand: false }
  FORM_HOURS: { value: "$[[ inputs.hours ]]", expand: false }
  FORM_REASON: { value: "$[[ inputs.reason ]]", expand: false }

.kpark:
  image:
    name: registry.example.com/kpark:0.4.0
    entrypoint: [""]
  timeout: 15 minutes
  variables:
    # kpark-commit makes a clone of its own.
    GIT_STRATEGY: none
    KPARK_REPOSITORY: $CI_PROJECT_URL.git
    KPARK_BRANCH: $CI_COMMIT_REF_NAME

# Argo CD's plugin renders for itself. With it, leave this job out.
render:
  extends: .kpark
  resource_group: kpark-render
  variables:
    KPARK_RENDER: --out-dir rendered
  rules:
    # The commit of a tick, a form or a render needs no render.
    - if: $CI_COMMIT_MESSAGE =~ /Committed-by:.kpark-commit\s*$/
      when: never
    # The branch that you deploy from.
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - kpark-commit render

tick:
  extends: .kpark
  resource_group: kpark-tick
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
    - if: $CI_PIPELINE_SOURCE == "web" && $FORM_APP == ""
  script:
    - kpark-commit tick -R --keep-going

wake:
  extends: .kpark
  rules:
    - if: $CI_PIPELINE_SOURCE == "web" && $FORM_APP != ""
  script:
    # The form reaches only the apps under --path.
    - FORM_USER="$GITLAB_USER_LOGIN" FORM_MOST_HOURS=24 kpark-commit form --path apps/previews
