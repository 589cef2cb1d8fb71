// The shipped jobs that comment a plan. The forges' APIs are stand-ins, which know only comments.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { folder, kpark, writeTree } from '../support/cli.js';
import { runGitHubStep, runGitLabPipeline } from './support/forges.js';
import { checkOut, commitAll, git, output, readObjects, run } from './support/hosts.js';
import { privateAuthority, serve } from './support/remote.js';

const MARK = '<!-- kpark plan -->';
const WIKI_STOPS = /### kpark: 1 app stops\n.*\| tools\/wiki \| tools \| running → \*\*stopped\*\*/s;
const BOT = { id: 1, login: 'github-actions[bot]' };
const TOKEN = 'token-of-the-job';

/** A branch that stops the wiki, while main has moved on. */
function proposal() {
  const cwd = commitAll(checkOut('repository'));
  const forkPoint = git(cwd, 'rev-parse', 'HEAD').trim();
  git(cwd, 'branch', 'change');
  output(kpark(['stop', 'staging/checkout'], { cwd }));
  git(commitAll(cwd), 'switch', '--quiet', 'change');
  output(kpark(['stop', 'wiki'], { cwd }));
  commitAll(cwd);
  const merge = () => {
    git(cwd, 'switch', '--quiet', '--detach', 'main');
    git(cwd, 'merge', '--quiet', '--no-ff', '--message=Merge', 'change');
  };
  return { cwd, forkPoint, merge };
}

/** A thread that already has another job's comment, and a person's copy of ours. Each page is one comment. */
function thread({ list, edit, isAllowed }) {
  const comment = (id, user, body) => ({ id, user, author: user, body });
  const others = [comment(1, BOT, 'Coverage'), comment(2, { id: 2, login: 'dev' }, `${MARK}\nA copy`)];
  const comments = structuredClone(others);

  async function handle(request, response) {
    const url = new URL(request.url, 'https://api.github.com');
    const answer = (status, body, headers = {}) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify(body));
    const route = `${request.method} ${url.pathname}`;
    const edited = comments.find(({ id }) => route === `${edit}/${id}`);
    if (!isAllowed(request.headers)) return answer(401, {});
    if (route === 'GET /user') return answer(200, BOT);
    if (edited) return answer(200, Object.assign(edited, await json(request)));
    if (route === `POST ${list}`) {
      comments.push(comment(comments.length + 1, BOT, (await json(request)).body));
      return answer(201, comments.at(-1));
    }
    if (route !== `GET ${list}`) return answer(404, {});
    const page = Number(url.searchParams.get('page') ?? 1);
    url.searchParams.set('page', String(page + 1));
    return answer(
      200,
      comments.slice(page - 1, page),
      page < comments.length ? { link: `<${url}>; rel="next"` } : {},
    );
  }

  function expectOurs(pattern) {
    expect(comments).toEqual([...others, comment(3, BOT, expect.stringMatching(pattern))]);
  }
  return { handle, expectOurs };
}

describe('on GitHub', () => {
  test('actionlint accepts the workflow', () => {
    output(run('actionlint', [], { cwd: commitAll(checkOut('repository')) }));
  });

  test("the plan of the merge commit is one comment, which replaces its own and nobody else's", async () => {
    const { cwd: merged, merge } = proposal();
    merge();
    const { steps } = readObjects(join(merged, '.github/workflows/plan.yaml'))[0].jobs.plan;
    const cwd = folder();
    git(cwd, 'clone', '--quiet', `--depth=${steps[0].with['fetch-depth']}`, `file://${merged}`, '.');
    const { handle, expectOurs } = thread({
      list: '/repos/shop/deploy/issues/7/comments',
      edit: 'PATCH /repos/shop/deploy/issues/comments',
      isAllowed: ({ authorization }) => authorization === `token ${TOKEN}`,
    });
    // With this setting, gh sends every request to the socket.
    const temp = folder();
    writeTree(temp, {
      'config.yml': `version: "1"\nhttp_unix_socket: ${await serve(handle, { socket: join(temp, 'api') })}\n`,
    });
    const summary = join(temp, 'summary');
    const env = {
      RUNNER_TEMP: temp,
      GITHUB_STEP_SUMMARY: summary,
      GH_CONFIG_DIR: temp,
      GH_TELEMETRY: 'false',
    };
    const context = { 'github.token': TOKEN, 'github.repository': 'shop/deploy', 'github.event.number': '7' };
    const step = (name) =>
      runGitHubStep(
        steps.find((each) => each.name === name),
        context,
        { cwd, env },
      );

    output(await step('Plan'));
    output(await step('Comment'));
    expectOurs(WIKI_STOPS);
    expect(readFileSync(summary, 'utf8')).toMatch(WIKI_STOPS);

    git(cwd, 'switch', '--quiet', '--orphan', 'unrelated');
    expect((await step('Plan')).status).toBe(2);
    output(await step('Comment'));
    expectOurs(/no plan/);
  });
});

describe('on GitLab', () => {
  const NOTES = '/projects/5/merge_requests/7/notes';
  const mergeRequest = (forkPoint) => ({
    CI_PIPELINE_SOURCE: 'merge_request_event',
    CI_MERGE_REQUEST_PROJECT_ID: '5',
    CI_MERGE_REQUEST_IID: '7',
    CI_MERGE_REQUEST_DIFF_BASE_SHA: forkPoint,
  });

  test("the plan is one comment, which replaces its own and nobody else's, and a broken change fails", async () => {
    const { cwd, forkPoint } = proposal();
    const isAllowed = (headers) => headers['private-token'] === TOKEN;
    const { handle, expectOurs } = thread({ list: NOTES, edit: `PUT ${NOTES}`, isAllowed });
    const { certificate, CI_SERVER_TLS_CA_FILE } = privateAuthority();
    const variables = {
      ...mergeRequest(forkPoint),
      CI_API_V4_URL: await serve(handle, { certificate }),
      CI_SERVER_TLS_CA_FILE,
      KPARK_COMMENT_TOKEN: TOKEN,
    };

    output(await runGitLabPipeline(cwd, variables));
    expectOurs(WIKI_STOPS);

    writeTree(cwd, { 'staging/settings.yaml': 'apiVersion: v1\nmetadata: {name: settings}\n' });
    expect((await runGitLabPipeline(cwd, variables)).status).toBe(1);
    expectOurs(/Not compared.*staging/s);
  });

  test('with no token, the plan of a merged result is in the artifact', async () => {
    const { cwd, forkPoint, merge } = proposal();
    merge();
    const CI_MERGE_REQUEST_TARGET_BRANCH_SHA = git(cwd, 'rev-parse', 'main').trim();
    output(await runGitLabPipeline(cwd, { ...mergeRequest(forkPoint), CI_MERGE_REQUEST_TARGET_BRANCH_SHA }));
    expect(readFileSync(join(cwd, 'kpark-plan.md'), 'utf8')).toMatch(WIKI_STOPS);
  });
});
