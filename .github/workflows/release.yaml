# Pushing the tag vVERSION publishes a release. docs/development/releasing.md says what the repository needs first.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/ci.yaml

  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    outputs:
      version: ${{ steps.names.outputs.version }}
      image: ${{ steps.names.outputs.image }}
      package: ${{ steps.names.outputs.package }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Take the names from the repository
        id: names
        run: |
          version=$(node --print 'require("./package.json").version')
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but package.json has the version $version."
            exit 1
          fi
          {
            echo "version=$version"
            echo "image=ghcr.io/${GITHUB_REPOSITORY,,}"
            echo "package=@${GITHUB_REPOSITORY,,}"
          } >> "$GITHUB_OUTPUT"
      - run: npm ci
      - run: npm run release
        env:
          KPARK_IMAGE: ${{ steps.names.outputs.image }}
      - uses: actions/upload-artifact@v6
        with:
          name: release
          path: release
          compression-level: 0

  try:
    needs: build
    strategy:
      matrix:
        include:
          - {system: linux_amd64, runner: ubuntu-24.04}
          - {system: linux_arm64, runner: ubuntu-24.04-arm}
          - {system: darwin_arm64, runner: macos-15}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: release
      - name: Render the example with this system's executable
        env:
          SYSTEM: ${{ matrix.system }}
        run: |
          tar -xzf release/kpark_*_"$SYSTEM".tar.gz
          tar -xzf release/kpark-*.tgz package/integrations/example
          cd package/integrations/example
          ../../../kpark render --state night.yaml | grep flyte.org/app-stopped

  # Each job from here on publishes one thing, so a failed one can be run again alone.
  image:
    needs: [test, build, try]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      packages: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: docker/setup-qemu-action@v4
      - uses: docker/setup-buildx-action@v4
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: docker/build-push-action@v7
        id: push
        with:
          context: .
          file: integrations/Dockerfile
          platforms: linux/amd64,linux/arm64
          tags: ${{ needs.build.outputs.image }}:${{ needs.build.outputs.version }}
          labels: org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
          push: true
      - uses: actions/attest-build-provenance@v3
        with:
          subject-name: ${{ needs.build.outputs.image }}
          subject-digest: ${{ steps.push.outputs.digest }}
          push-to-registry: true

  files:
    # install.yaml names the image.
    needs: [build, image]
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: release
      - uses: actions/attest-build-provenance@v3
        with:
          subject-checksums: release/checksums.txt
      - name: Publish the files
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          IS_PRERELEASE: ${{ contains(needs.build.outputs.version, '-') }}
        run: |
          (cd release && sha256sum --check checksums.txt)
          gh release create "$GITHUB_REF_NAME" release/* --generate-notes --prerelease="$IS_PRERELEASE"

  package:
    needs: [test, build, try]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      # npm trusts this workflow by its identity, so there is no secret.
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: release
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Publish the package
        env:
          NPM_CONFIG_PROVENANCE: "true"
          NPM_CONFIG_TAG: ${{ contains(needs.build.outputs.version, '-') && 'next' || 'latest' }}
          PACKAGE: ${{ needs.build.outputs.package }}
        # npm takes provenance only from the repository that the package names. The scripts would build it again.
        run: |
          tar -xzf release/kpark-*.tgz
          cd package
          npm pkg set name="$PACKAGE" repository.type=git repository.url="git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          npm pkg delete scripts
          npm publish --access public
