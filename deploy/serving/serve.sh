#!/usr/bin/env bash
# Serves the highest-numbered SavedModel in a folder, to this machine alone:
#   textdet export edge --to savedmodel --out models/textdet/1
#   deploy/serving/serve.sh models/textdet
set -euo pipefail
versions=$(cd "${1:?name the folder that holds the numbered versions}" && pwd)
here=$(cd "$(dirname "$0")" && pwd)

exec docker run --rm --publish 127.0.0.1:8500:8500 --publish 127.0.0.1:8501:8501 \
    --volume "$versions:/models/textdet:ro" \
    --volume "$here/models.config:/models/models.config:ro" \
    tensorflow/serving:2.20.0 --model_config_file=/models/models.config
