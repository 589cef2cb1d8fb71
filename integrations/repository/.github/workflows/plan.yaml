name: Show what a pull request stops and starts

on: pull_request

permissions:
  contents: read
  pull-requests: write

# An older run must not write its plan over a newer one's.
concurrency:
  group: kpark-plan-${{ github.event.number }}
  cancel-in-progress: true

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      # This checks out the pull request as merged, so HEAD^ is the branch that it goes into.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          # kpark refuses a target whose submodule is empty.
          submodules: recursive
          persist-credentials: false

      # Put in the owner of the kpark repository that you use, and a release.
      - uses: OWNER/kpark@vVERSION

      - name: Plan
        shell: bash
        run: kpark plan --base HEAD^ -o markdown | tee "$RUNNER_TEMP/plan.md" >> "$GITHUB_STEP_SUMMARY"

      # The token of a pull request from another repository can't comment. Its plan is on the run's summary page.
      - name: Comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.number }}
          # Every workflow comments as the same bot, so this is how ours is found.
          MARK: <!-- kpark plan -->
        run: |
          cd "$RUNNER_TEMP"
          test -s plan.md || echo "### kpark: no plan. See the job's log" > plan.md
          { echo "$MARK"; cat plan.md; } > comment.md
          ids=$(gh api --paginate "$ISSUES/$NUMBER/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK))) | .id')
          if [[ -n $ids ]]; then
            gh api --silent --method PATCH "$ISSUES/comments/${ids%%$'\n'*}" --field body=@comment.md
          else
            gh api --silent "$ISSUES/$NUMBER/comments" --field body=@comment.md
          fi
