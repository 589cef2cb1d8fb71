# Shows what a merge request stops and starts, in the job's log and as an artifact on the merge request.
# To get a comment too, set KPARK_COMMENT_TOKEN to an access token with the scope api. Any branch can read it,
# so give it no more than the Reporter role.
plan:
  image:
    name: registry.example.com/kpark:0.4.0
    entrypoint: [""]
  timeout: 10 minutes
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # The commit to compare with may be any number of commits back.
    GIT_DEPTH: "0"
    # kpark refuses a target whose submodule is empty.
    GIT_SUBMODULE_STRATEGY: recursive
    GIT_SUBMODULE_FORCE_HTTPS: "true"
    # The runner checks out as another user than the image's.
    GIT_CONFIG_COUNT: "1"
    GIT_CONFIG_KEY_0: safe.directory
    GIT_CONFIG_VALUE_0: "*"
  script:
    # Only a pipeline of the merged result has the first of these.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - status=0
    - kpark plan --base "$base" -o markdown > kpark-plan.md || status=$?
    - |
      test -s kpark-plan.md || echo "### kpark: no plan. See the job's log" > kpark-plan.md
    - cat kpark-plan.md
    - |
      export NODE_EXTRA_CA_CERTS="${NODE_EXTRA_CA_CERTS:-${CI_SERVER_TLS_CA_FILE:-}}"
      test -z "${KPARK_COMMENT_TOKEN:-}" || node --input-type=module <<'END'
      import { readFileSync } from 'node:fs';
      const { CI_API_V4_URL, CI_MERGE_REQUEST_PROJECT_ID, CI_MERGE_REQUEST_IID, KPARK_COMMENT_TOKEN } = process.env;
      const notes = `projects/${CI_MERGE_REQUEST_PROJECT_ID}/merge_requests/${CI_MERGE_REQUEST_IID}/notes`;
      const mark = '<!-- kpark plan -->';

      async function ask(method, path, body) {
        const headers = { 'private-token': KPARK_COMMENT_TOKEN, 'content-type': 'application/json' };
        const answer = await fetch(`${CI_API_V4_URL}/${path}`, { method, headers, body: JSON.stringify(body) });
        if (answer.ok) return answer.json();
        console.error(`GitLab answered ${answer.status} to ${method} ${path}. Check KPARK_COMMENT_TOKEN.`);
        process.exit(2);
      }

      async function findOurs(user, page) {
        const some = await ask('GET', `${notes}?per_page=100&page=${page}`);
        const ours = some.find(({ author, body }) => author.id === user.id && body.startsWith(mark));
        return ours ?? (some.length > 0 ? findOurs(user, page + 1) : undefined);
      }

      const ours = await findOurs(await ask('GET', 'user'), 1);
      const note = { body: `${mark}\n${readFileSync('kpark-plan.md', 'utf8')}` };
      await (ours ? ask('PUT', `${notes}/${ours.id}`, note) : ask('POST', notes, note));
      END
    - exit "$status"
  artifacts:
    when: always
    expose_as: kpark plan
    paths: [kpark-plan.md]
