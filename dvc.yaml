# Each stage runs the module of its name in stages/. docs/pipeline.md says what each does.
# A dep must be a whole out: in a fresh clone, DVC cannot look inside one that is not cached.
stages:
  # A hash of the syntax of all the code that each stage imports. A comment changes none.
  code:
    cmd: python -m stages.code
    deps: [pipeline/cookref, stages]
    outs:
      - data/code/corpus.txt
      - data/code/frames.txt
      - data/code/frame_features.txt
      - data/code/text_features.txt
      - data/code/text_map.txt
      - data/code/best_frames.txt
      - data/code/regions.txt
      - data/code/segment_features.txt
      - data/code/train.txt
      - data/code/predict.txt
      - data/code/evaluate.txt

  # The list of videos, and a hash of what each stage reads from outside the project.
  videos:
    cmd: python -m stages.videos
    always_changed: true
    outs:
      - data/inputs/videos.json
      - data/inputs/corpus.txt
      - data/inputs/frames.txt
      - data/inputs/frame_features.txt
      - data/inputs/text_features.txt
      - data/inputs/text_map.txt
      - data/inputs/regions.txt
      - data/inputs/segment_features.txt
      - data/inputs/train.txt
      - data/inputs/evaluate.txt

  corpus:
    cmd: python -m stages.corpus
    deps:
      - data/code/corpus.txt
      - data/inputs/corpus.txt
    params: [data.corpus, data.drop_pronouns]
    outs:
      - data/corpus/recipes
      - data/corpus/boxes.parquet
      - data/corpus/audit.txt
      - data/corpus/summary.json

  frames:
    cmd: python -m stages.frames
    deps:
      - data/code/frames.txt
      - data/inputs/videos.json
      - data/inputs/frames.txt
      - data/corpus/recipes
      - data/corpus/boxes.parquet
    params: [frames]
    outs: [features/frames, features/scored_boxes.parquet]

  frame_features:
    cmd: python -m stages.frame_features
    deps:
      - data/code/frame_features.txt
      - data/inputs/frame_features.txt
      - data/corpus/recipes
      - features/frames
    params: [frame_features]
    outs: [features/frame_features]

  text_features:
    cmd: python -m stages.text_features
    deps:
      - data/code/text_features.txt
      - data/inputs/text_features.txt
      - data/corpus/recipes
    params: [text_features]
    outs: [features/text_features]

  text_map:
    cmd: python -m stages.text_map
    deps:
      - data/code/text_map.txt
      - data/inputs/text_map.txt
      - data/corpus/recipes
      - features/text_features
    params:
      - text_map
      - frame_features
      - regions.detector
      - regions.features
      - data.videos
      - model.english_frames
    outs: [features/text_map, features/step_vectors]

  best_frames:
    cmd: python -m stages.best_frames
    deps:
      - data/code/best_frames.txt
      - data/corpus/recipes
      - features/frame_features
      - features/step_vectors
    outs: [features/best_frames]

  regions:
    cmd: python -m stages.regions
    deps:
      - data/code/regions.txt
      - data/inputs/regions.txt
      - data/corpus/recipes
      - features/frames
      - features/scored_boxes.parquet
      - features/best_frames
    params: [regions, frame_features, model.localization, evaluate.split]
    outs: [features/regions, features/training_regions.txt]

  segment_features:
    cmd: python -m stages.segment_features
    deps:
      - data/code/segment_features.txt
      - data/inputs/segment_features.txt
      - data/corpus/recipes
      - features/frames
    params: [segment_features]
    outs: [features/segment_features]

  train:
    cmd: python -m stages.train
    deps:
      - data/code/train.txt
      - data/inputs/train.txt
      - data/corpus/recipes
      - features/text_features
      - features/text_map
      - features/best_frames
      - features/training_regions.txt
      - features/segment_features
    params: [model, train, text_features, frames, frame_features, regions, segment_features]
    outs: [models/model, models/curve.json]

  predict:
    cmd: python -m stages.predict
    deps:
      - data/code/predict.txt
      - data/inputs/text_features.txt
      - data/corpus/recipes
      - features/text_features
      - features/frames
      - features/scored_boxes.parquet
      - features/frame_features
      - features/step_vectors
      - features/best_frames
      - features/regions
      - features/segment_features
      - models/model
    params: [evaluate.split]
    outs: [data/predictions]

  evaluate:
    cmd: python -m stages.evaluate
    deps:
      - data/code/evaluate.txt
      - data/inputs/evaluate.txt
      - data/corpus/recipes
      - data/corpus/summary.json
      - data/predictions
      - features/frames
      - features/scored_boxes.parquet
      - models/model
    params: [evaluate]
    outs: [reports/details.json, reports/plots, reports/report.html]
    metrics:
      - reports/metrics.json:
          cache: false

plots:
  - Learning curve, dev F1:
      x: epoch
      y:
        models/curve.json: dev_f1
  - Learning curve, training loss:
      x: epoch
      y:
        models/curve.json: loss
  - Precision against recall:
      x: recall
      y:
        reports/plots/precision_recall.json: precision
  - F1 by distance in steps:
      x: steps
      y:
        reports/plots/distance.json: f1
