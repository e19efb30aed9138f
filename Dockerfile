ARG BASE_IMAGE=python:3.13-slim

FROM ${BASE_IMAGE} AS build
ENV PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_CACHE_DIR=1
WORKDIR /src
# The base image's pip fills the environment from outside, so the environment holds no installer.
RUN python -m venv --without-pip /opt/kube-retain
COPY requirements.txt ./
RUN python -m pip --python /opt/kube-retain/bin/python install --require-hashes --only-binary :all: -r requirements.txt
COPY pyproject.toml README.md ./
COPY webhook webhook
RUN python -m pip --python /opt/kube-retain/bin/python install --no-deps .

FROM ${BASE_IMAGE}
LABEL org.opencontainers.image.title="kube-retain" \
      org.opencontainers.image.description="Stops deploys from overwriting what a Kubernetes cluster owns"
COPY --from=build /opt/kube-retain /opt/kube-retain
ENV PATH=/opt/kube-retain/bin:$PATH PYTHONUNBUFFERED=1 PYTHONDONTWRITEBYTECODE=1
# These wheels need libstdc++, which python:slim has. With a base that lacks it, fail here and not in a pod.
RUN python -c 'import greenlet, re2'
# The official images ship the standard library without bytecode, and a read-only root cannot cache it at each start.
RUN python -m compileall -q -x '/(tests?|site-packages|idlelib)/' "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
# Numeric, so that the kubelet can check runAsNonRoot.
USER 65532:65532
EXPOSE 8443
ENTRYPOINT ["kube-retain"]
CMD ["--help"]
