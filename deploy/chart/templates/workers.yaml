{{- $grace := int .Values.worker.graceSeconds }}
{{- $args := list "worker" (print "--slots=" (int .Values.worker.slots)) (print "--grace=" $grace "s") (print "--pool=" (int .Values.sandbox.pool)) }}
{{- /* The kubelet waits longer than the worker, which then leaves by itself. */}}
{{- include "belay.processes" (dict "top" . "name" "worker" "grace" (add $grace 15) "args" $args) }}
