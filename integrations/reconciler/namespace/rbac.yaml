apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kpark-reconciler
rules:
  - apiGroups: [serving.knative.dev]
    resources: [services, domainmappings]
    verbs: [list, watch]
  - apiGroups: [serving.knative.dev]
    resources: [revisions]
    # A patch shields a Revision, or lowers its min-scale to make room for a stop.
    verbs: [list, watch, patch, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kpark-reconciler
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kpark-reconciler}
subjects:
  - {kind: ServiceAccount, name: kpark-reconciler}
