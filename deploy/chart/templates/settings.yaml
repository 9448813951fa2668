{{- $config := deepCopy .Values.config }}
{{- with .Values.sandbox.runtimeClass }}{{ $_ := set $config "runtime" . }}{{ end }}
{{- $placement := deepCopy .Values.sandbox.placement }}
{{- with .Values.imagePullSecrets }}{{ $_ := set $placement "imagePullSecrets" (include "belay.pullSecrets" $ | fromJsonArray) }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-files
data:
  config.yaml: {{ toYaml $config | quote }}
  team.yaml: {{ toYaml .Values.team | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-env
data:
  BELAY_BLOB_URL: {{ required "set blobURL, as in s3://BUCKET/PREFIX" .Values.blobURL | quote }}
  BELAY_TEMPORAL_ADDRESS: {{ required "set temporal.address to HOST:PORT" .Values.temporal.address | quote }}
  BELAY_TEMPORAL_NAMESPACE: {{ quote .Values.temporal.namespace }}
  BELAY_TEMPORAL_QUEUE: {{ quote .Values.temporal.queue }}
  BELAY_SANDBOX: kubernetes
  BELAY_IMAGE: {{ required "set sandbox.image to the image that commands are to run in" .Values.sandbox.image | quote }}
  BELAY_KUBERNETES_NAMESPACE: {{ include "belay.sandboxes" . | quote }}
  BELAY_KUBERNETES_IMAGE: {{ required "set image to Belay's own, built from deploy/Dockerfile" .Values.image | quote }}
  BELAY_KUBERNETES_KEEP: {{ quote .Values.sandbox.keep }}
  BELAY_KUBERNETES_NETWORK: {{ quote .Values.sandbox.network }}
  BELAY_KUBERNETES_VOLUMES: {{ quote .Values.sandbox.volumesClaim }}
  BELAY_KUBERNETES_PLACEMENT: {{ toJson $placement | quote }}
