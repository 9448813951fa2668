serviceAccountAnnotations: {}
sandbox: {quota: {pods: 200}}
