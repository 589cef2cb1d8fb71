name: Apply schedules

on:
  schedule:
    # GitHub delays or drops the most runs on the hour. A missed tick is made up by the next.
    - cron: "2,17,32,47 * * * *"
  workflow_dispatch:

permissions:
  contents: write

concurrency: kpark-tick

jobs:
  tick:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      # Put in the owner of the kpark repository that you use, and a release.
      - uses: OWNER/kpark@vVERSION

      # It makes a clone of its own.
      - name: Tick
        run: kpark-commit tick -R --keep-going
        env:
          KPARK_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
          KPARK_BRANCH: ${{ github.ref_name }}
          KPARK_TOKEN: ${{ github.token }}
