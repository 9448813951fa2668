apiVersion: v2
name: belay
description: Belay's API replicas and workers, with a pod for each task
type: application
version: 0.1.0
kubeVersion: ">=1.30.0-0"
