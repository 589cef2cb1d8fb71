# One image for the reconciler, the Argo CD sidecar, the KRM function and the jobs. From the repository's root:
#   docker build -f integrations/Dockerfile -t registry.example.com/kpark:0.4.0 .

# conda-forge's static builds, which the tests use too.
FROM docker.io/mambaorg/micromamba:2 AS builders
RUN micromamba create --quiet --yes --prefix /tmp/builders --channel conda-forge \
    kustomize==5.8.1 kubernetes-helm==4.2.0

FROM docker.io/library/node:24-bookworm-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY schemas schemas
COPY integrations/example integrations/example
COPY scripts/build.js scripts/bundle.js scripts/
COPY src src
RUN npm run build

FROM docker.io/library/node:24-bookworm-slim
# ssh refuses a user that has no name, and OpenShift picks a number at random. libnss-unknown names any.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git libnss-unknown openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && ln -s /opt/kpark/dist/kpark.cjs /usr/local/bin/kpark
COPY --from=builders --chown=0:0 /tmp/builders/bin/helm /tmp/builders/bin/kustomize /usr/local/bin/
COPY --from=build /src/dist /opt/kpark/dist
COPY package.json LICENSE /opt/kpark/
COPY integrations/jobs/kpark-commit /usr/local/bin/
COPY integrations/argocd/plugin.yaml /home/argocd/cmp-server/config/
# The one folder that any user can write.
ENV HOME=/tmp NSS_UNKNOWN_HOME=/tmp
# The user that Argo CD requires of a plugin's sidecar.
USER 999:999
# So that no image is made, for any processor, in which one of these can't start.
RUN kpark --version && kustomize version && helm version --short
ENTRYPOINT ["kpark"]
# kustomize and kpt start a function's image with no arguments.
CMD ["fn"]
