# Any image with Node 24, npm and a shell will do.
ARG BASE_IMAGE=docker.io/library/node:24-alpine

# No package that ships has native code, so npm runs on the build platform and never under emulation.
FROM --platform=$BUILDPLATFORM ${BASE_IMAGE} AS dependencies
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts

FROM --platform=$BUILDPLATFORM ${BASE_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY bundle.js tsconfig.json ./
COPY schemas schemas
COPY hooks hooks
# The bundle is all that runs. Types are checked by the tests, which spares every image build most of its time.
RUN node bundle.js

# Stated, since buildah 1.28 and podman 4.3 would go on with the platform of the stage before.
FROM --platform=$TARGETPLATFORM ${BASE_IMAGE}
WORKDIR /app
# The bundle holds their code. The packages are here for their licences, and for image scanners.
COPY --from=dependencies /app ./
COPY schemas schemas
COPY --from=build /app/dist dist
# A socket bound to :: also accepts IPv4, in IPv4-only pods too.
ENV NODE_ENV=production HOST=::
# Numeric, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["node", "dist/main.js"]
CMD ["serve"]
