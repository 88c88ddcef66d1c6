name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - run: .ci/run
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd target
          archive=dagctl-${GITHUB_REF_NAME#v}.zip
          if [ ! -f "$archive" ]; then
            echo "::error::The tag does not match the version in pom.xml."
            exit 1
          fi
          slim=${archive%.zip}-slim.zip
          sha256sum "$slim" > "$slim.sha256"
          sha256sum "$archive" > "$archive.sha256"
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes \
            "$archive" "$archive.sha256" "$slim" "$slim.sha256"
