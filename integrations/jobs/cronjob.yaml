# Applies schedules from inside the cluster. It talks to Git alone, and has no rights in the cluster.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: kpark-tick
  labels:
    app.kubernetes.io/name: kpark-tick
spec:
  schedule: "*/5 * * * *"
  concurrencyPolicy: Forbid
  # A tick that is missed, or fails, is made up by the next.
  startingDeadlineSeconds: 240
  jobTemplate:
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: 600
      template:
        metadata:
          labels:
            app.kubernetes.io/name: kpark-tick
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: kpark
              image: registry.example.com/kpark:0.4.0
              command: [kpark-commit, tick, -R, --keep-going]
              env:
                - name: KPARK_REPOSITORY
                  value: git@git.example.com:shop/deploy.git
                - name: GIT_SSH_COMMAND
                  value: ssh -i /etc/kpark-git/identity -o UserKnownHostsFile=/etc/kpark-git/known_hosts -o BatchMode=yes
              volumeMounts:
                - {name: git, mountPath: /etc/kpark-git, readOnly: true}
                - {name: tmp, mountPath: /tmp}
              resources:
                requests: {cpu: 100m, memory: 256Mi}
                limits: {memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
          volumes:
            # `identity` is a deploy key that may push, and `known_hosts` has the server's key.
            - name: git
              secret: {secretName: kpark-git}
            - name: tmp
              emptyDir: {}
