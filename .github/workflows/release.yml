name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        # The older Ubuntu, so that the binary also runs on Debian 12.
        include:
          - { os: ubuntu-22.04, name: linux-amd64 }
          - { os: ubuntu-22.04-arm, name: linux-arm64 }
          - { os: macos-15-intel, name: macos-amd64 }
          - { os: macos-15, name: macos-arm64 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/package
      - name: The tag must be the version
        run: test "v$(target/release/standcall --version | cut -d' ' -f2)" = "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: target/dist/standcall*

  publish:
    needs: package
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - uses: docker/setup-qemu-action@v3
      - name: Make the image from the same binaries
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          for pair in amd64:x86_64 arm64:aarch64; do
            arch=${pair%:*}
            mkdir "$arch"
            tar -xzf dist/*-"${pair#*:}"-unknown-linux-gnu.tar.gz -C "$arch" --strip-components 1
            docker buildx build --file deploy/Dockerfile --platform "linux/$arch" \
              --build-context "build=$arch/bin" --tag "$image-$arch" --push .
          done
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
      - name: Publish the packages with their checksums
        working-directory: dist
        run: |
          sha256sum standcall* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file ../CHANGELOG.md -- *
