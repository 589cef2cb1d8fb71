#!/usr/bin/env bash
# The step of action.yml. On macOS it runs under bash 3.2.
set -euo pipefail

fail() {
  echo "::error title=Set up kpark::$1"
  exit 1
}

version=${VERSION:-$(sed -n 's/^  "version": "\(.*\)",$/\1/p' "$GITHUB_ACTION_PATH/package.json")}
version=${version#v}
[[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] || fail "The version has to be a release's, such as 0.4.0."

case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) system=linux_amd64 ;;
  Linux-ARM64) system=linux_arm64 ;;
  macOS-ARM64) system=darwin_arm64 ;;
  *) fail "kpark has no executable for $RUNNER_OS on $RUNNER_ARCH. Use a Linux runner, or macOS on ARM64." ;;
esac

archive=kpark_${version}_$system.tar.gz
release=$GITHUB_SERVER_URL/$REPOSITORY/releases/download/v$version
cd "$(mktemp -d "$RUNNER_TEMP/kpark.XXXXXX")"
for file in checksums.txt "$archive"; do
  curl --fail --silent --show-error --location --retry 3 --output "$file" "$release/$file" ||
    fail "Can't fetch $release/$file. Check that the release is there, and public."
done

# macOS has only the second.
sum=$(sha256sum "$archive" 2>/dev/null || shasum -a 256 "$archive")
grep -qxF "$sum" checksums.txt || fail "The sum of $archive isn't the one in checksums.txt, so nothing was installed."

mkdir bin
tar -xzf "$archive" -C bin kpark
cp "$GITHUB_ACTION_PATH/integrations/jobs/kpark-commit" bin
bin/kpark --version
echo "$PWD/bin" >>"$GITHUB_PATH"
