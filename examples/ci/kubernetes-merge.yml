# Joins the reports that kubernetes-shards.yml wrote. It fails if a node does, or if a shard is missing.
apiVersion: batch/v1
kind: Job
metadata:
  name: bunraku-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: merge
          image: registry.example.org/bunraku
          env:
            - { name: REPORTS, value: /reports/job-1 }
          command: [sh, -ec]
          args:
            - bunraku merge "$REPORTS"/shard-* --out "$REPORTS/report" || [ $? = 2 ]
          volumeMounts:
            - { name: reports, mountPath: /reports }
      volumes:
        - name: reports
          persistentVolumeClaim: { claimName: bunraku-reports }
