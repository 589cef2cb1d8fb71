# A strategic merge patch that adds the plugin's sidecar to Argo CD's repo server.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      containers:
        # Named first so that it stays first, and so the default of `kubectl logs`.
        - name: argocd-repo-server
        - name: kpark
          image: registry.example.com/kpark:0.4.0
          command: [/var/run/argocd/argocd-cmp-server]
          env:
            # The kustomize options that a state file may ask for: enableHelm, loadRestrictor, or both with a
            # comma between. List one only if you trust everyone who can commit to a repository.
            - {name: KPARK_KUSTOMIZE_OPTIONS, value: ""}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 999
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: var-files, mountPath: /var/run/argocd}
            - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
            # Not the repo server's own /tmp, which holds its clone of every repository.
            - {name: kpark-tmp, mountPath: /tmp}
      volumes:
        - name: kpark-tmp
          emptyDir: {}
