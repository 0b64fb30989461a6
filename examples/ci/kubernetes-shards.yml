# Compares one part of the fleet in each pod. Fill in the image, the repository and the two commits. The claim must
# allow ReadWriteMany. When this job is complete, run kubernetes-merge.yml.
# With --shard-alone each pod also compiles only its part: see docs/shards.md.
apiVersion: batch/v1
kind: Job
metadata:
  name: bunraku-shards
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  backoffLimit: 3
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: diff
          image: registry.example.org/bunraku
          env:
            - { name: REPOSITORY, value: "https://git.example.org/control.git" }
            # Commit ids, so that all pods compare the same code.
            - { name: FROM, value: OLD_COMMIT }
            - { name: TO, value: NEW_COMMIT }
            # The same as `completions`.
            - { name: SHARDS, value: "3" }
            - { name: REPORTS, value: /reports/job-1 }
          command: [sh, -ec]
          args:
            - |
              git clone --quiet --recurse-submodules "$REPOSITORY" control
              out=$REPORTS/shard-$JOB_COMPLETION_INDEX
              rm -rf "$out"
              # A failing node is for the merged report to tell. The pod fails only if it has no report.
              bunraku diff "$FROM" "$TO" --repo control --shard "$JOB_COMPLETION_INDEX/$SHARDS" --out "$out" ||
                [ -f "$out/build.json" ]
          volumeMounts:
            - { name: reports, mountPath: /reports }
      volumes:
        - name: reports
          persistentVolumeClaim: { claimName: bunraku-reports }
