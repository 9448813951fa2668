{{- define "belay.labels" -}}
app.kubernetes.io/name: belay
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "belay.sandboxes" -}}
{{ .Values.sandbox.namespace | default (printf "%s-sandboxes" .Release.Name) }}
{{- end }}

{{- define "belay.pullSecrets" -}}
[{{ range $i, $name := .Values.imagePullSecrets }}{{ if $i }}, {{ end }}{"name": {{ quote $name }}}{{ end }}]
{{- end }}

{{/* A Deployment and its disruption budget, of (dict "top" "name" "args" "grace"). */}}
{{- define "belay.processes" -}}
{{- $top := .top }}{{ $values := get $top.Values .name }}
{{- $labels := set (include "belay.labels" $top | fromYaml) "app.kubernetes.io/component" .name | toJson }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $top.Release.Name }}-{{ .name }}
  labels: {{ $labels }}
spec:
  replicas: {{ $values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{ $labels }}
  template:
    metadata:
      labels: {{ $labels }}
      annotations:
        belay/settings: {{ include (print $top.Template.BasePath "/settings.yaml") $top | sha256sum | quote }} # so that a change restarts them
    spec:
      serviceAccountName: {{ $top.Release.Name }}
      imagePullSecrets: {{ include "belay.pullSecrets" $top }}
      enableServiceLinks: false # a service named belay would set BELAY_ variables
      terminationGracePeriodSeconds: {{ .grace }}
      securityContext: {runAsNonRoot: true, runAsUser: 1000, runAsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {{ $labels }}}}
      containers:
        - name: belay
          image: {{ quote $top.Values.image }}
          command: [belay-cluster]
          args: {{ concat .args (list "--listen=:7420" "--json") | toJson }}
          ports: [{name: http, containerPort: 7420}]
          envFrom:
            - configMapRef: {name: {{ $top.Release.Name }}-env}
            - secretRef: {name: {{ quote $top.Values.secret }}}
          env:
            - {name: BELAY_HOME, value: /belay}
            - {name: HOME, value: /tmp}
            {{- range list "BELAY_DATABASE_URL" "BELAY_SEALING_KEY" "BELAY_TOKEN" }}{{/* by name, so that no pod starts without one */}}
            - {name: {{ . }}, valueFrom: {secretKeyRef: {name: {{ quote $top.Values.secret }}, key: {{ . }}}}}
            {{- end }}
            {{- range $top.Values.env }}
            - {{ toJson . }}
            {{- end }}
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 1, failureThreshold: 300}
          livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 5}
          {{- if eq .name "api" }}
          lifecycle:
            preStop: {sleep: {seconds: 5}} # until the service sends it nothing more
          {{- end }}
          resources: {{ toJson $values.resources }}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: home, mountPath: /belay}
            - {name: files, mountPath: /belay/config.yaml, subPath: config.yaml, readOnly: true}
            - {name: files, mountPath: /belay/team.yaml, subPath: team.yaml, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- range $top.Values.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - {name: home, emptyDir: {}} # only a cache
        - {name: tmp, emptyDir: {}}
        - {name: files, configMap: {name: {{ $top.Release.Name }}-files}}
        {{- range $top.Values.volumes }}
        - {{ toJson . }}
        {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $top.Release.Name }}-{{ .name }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{ $labels }}
{{- end }}
