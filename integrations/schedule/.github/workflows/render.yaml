# Argo CD's plugin renders for itself. With it, leave this workflow out.
name: Render the sources

on:
  push:
    # The branch that you deploy from.
    branches: [main]
  workflow_dispatch:

permissions:
  contents: write

jobs:
  render:
    # The commit of a tick, a form or a render needs no render.
    if: "${{ !endsWith(github.event.head_commit.message, 'Committed-by: kpark-commit') }}"
    # The group is the job's, so that a run that is skipped doesn't cancel one that waits.
    concurrency: kpark-render-${{ github.ref }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      # Put in the owner of the kpark repository that you use, and a release.
      - uses: OWNER/kpark@vVERSION

      # It renders the branch's newest commit, in a clone of its own.
      - name: Render
        run: kpark-commit render
        env:
          KPARK_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
          KPARK_BRANCH: ${{ github.ref_name }}
          KPARK_TOKEN: ${{ github.token }}
          KPARK_RENDER: --out-dir rendered
