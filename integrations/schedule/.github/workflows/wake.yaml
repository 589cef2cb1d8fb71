name: Wake or stop an app

on:
  workflow_dispatch:
    inputs:
      action:
        description: What to do
        type: choice
        options: [start, stop]
      app:
        description: The app, as NAME or NAMESPACE/NAME
        required: true
      hours:
        description: For how many hours, up to 24
        default: "2"
        required: true
      reason:
        description: Why
        required: true

permissions:
  contents: write

# There is no concurrency group, since GitHub cancels all but the newest of the runs that wait in one.
jobs:
  wake:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      # Put in the owner of the kpark repository that you use, and a release.
      - uses: OWNER/kpark@vVERSION

      # The form reaches only the apps under --path. What was typed goes through variables, and so stays text.
      - name: Wake or stop
        run: kpark-commit form --path apps/previews
        env:
          FORM_ACTION: ${{ inputs.action }}
          FORM_APP: ${{ inputs.app }}
          FORM_HOURS: ${{ inputs.hours }}
          FORM_REASON: ${{ inputs.reason }}
          FORM_USER: ${{ github.triggering_actor }}
          FORM_MOST_HOURS: "24"
          KPARK_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
          KPARK_BRANCH: ${{ github.ref_name }}
          KPARK_TOKEN: ${{ github.token }}
