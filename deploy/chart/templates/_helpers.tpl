{{- define "belay.labels" -}}
app.kubernetes.io/name: belay
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "belay.sandboxes" -}}
{{ .Values.sandbox.namespace | default (printf "%s-sandboxes" .Release.Name) }}
{{- end }}
