apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}
  annotations: {{ toJson .Values.serviceAccountAnnotations }}
---
# All that Belay may do in the cluster, and only among the sandboxes.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}
  namespace: {{ include "belay.sandboxes" . }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, patch, delete]
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [create, get] # a WebSocket begins as a GET
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Release.Name }}
  namespace: {{ include "belay.sandboxes" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
