name: release

on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+*']

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yaml

  publish:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Name the release
        run: |
          version=${GITHUB_REF_NAME#v}
          if [[ $version != "$(jq -r .version package.json)" ]]; then
            echo "::error::tag $GITHUB_REF_NAME does not match the version in package.json"
            exit 1
          fi
          {
            echo "VERSION=$version"
            echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY,,}"
            echo "CHARTS=oci://ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts"
          } >>"$GITHUB_ENV"
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: docker/build-push-action@v6
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          push: true
          tags: ${{ env.IMAGE }}:${{ env.VERSION }}
          labels: org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
      - uses: azure/setup-helm@v4
      - name: Publish the chart, with that image as its default
        env:
          TOKEN: ${{ github.token }}
        run: |
          yq --inplace '.image.repository = strenv(IMAGE) | .image.tag = strenv(VERSION)' manifests/chart/values.yaml
          helm package manifests/chart --version "$VERSION" --app-version "$VERSION"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm push "tailnet-lb-$VERSION.tgz" "$CHARTS"
