# Add to .gitlab-ci.yml, and set the project variable BUNRAKU_IMAGE.
bunraku:
  image: $BUNRAKU_IMAGE
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
  script:
    - git config --global --add safe.directory '*'
    # Only a pipeline on the merged result has the first of the two.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    # Exit code 2 means changes, not failure.
    - bunraku diff "$base" "$CI_COMMIT_SHA" --job-id "$CI_JOB_ID" --cache-dir .bunraku --out report || [ $? = 2 ]
  cache:
    key: bunraku
    paths: [.bunraku]
    when: always
  artifacts:
    when: always
    expose_as: bunraku report
    paths: [report/]
