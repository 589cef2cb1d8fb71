# The post-renderer for Helm 4, which takes only a plugin.
apiVersion: v1
name: kpark
version: 0.4.0
type: postrenderer/v1
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: sh
      args: ["${HELM_PLUGIN_DIR}/post-render.sh"]
