{{- $url := required "set url to the address that users reach Belay at" .Values.url }}
{{- include "belay.processes" (dict "top" . "name" "api" "grace" 40 "args" (list "serve" (print "--url=" $url) "--pool=0")) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  ports: [{name: http, port: 80, targetPort: http}]
  selector:
    {{- include "belay.labels" . | nindent 4 }}
    app.kubernetes.io/component: api
{{- if .Values.ingress.enabled }}
{{- $hosts := list (urlParse $url).hostname }}
{{- with dig "previews" "domain" "" .Values.config }}{{ $hosts = append $hosts (print "*." .) }}{{ end }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ .Release.Name }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls: [{secretName: {{ quote . }}, hosts: {{ toJson $hosts }}}]
  {{- end }}
  rules:
    {{- range $hosts }}
    - host: {{ quote . }}
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: {{ $.Release.Name }}, port: {name: http}}}}
    {{- end }}
{{- end }}
