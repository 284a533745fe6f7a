# yaml-language-server: $schema=../../../schemas/job.schema.json
version: 1
input: s3://your-bucket/cells/
publish: s3://your-bucket/maps
output: map.csv
plot: map.png
report: report.json
warm-start: latest
expire-after: 30d
