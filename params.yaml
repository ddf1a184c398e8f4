# docs/pipeline.md explains every value.
data:
  corpus: sample # sample, a corpus's name such as mmar, a zip, a folder, or a list
  videos: sample/videos # a folder of videos or of frames, or null
  boxes: sample/boxes/boxes.json # a box file, a list of them, or null
  segments: null # YouCook2's annotation JSON, for YouCook2-BB and for cut clips
  drop_pronouns: false

run:
  executor: local # local, ray
  address: null
  workers: null

frames:
  decoder: pyav # pyav, decord
  per_second: 1
  min_per_step: 3
  max_per_step: 60
  max_height: 360

frame_features:
  architecture: siglip # siglip, or one of open_clip's, such as ViT-B-32-quickgelu
  weights: google/siglip-base-patch16-224
  every: 4

text_features:
  encoder: FacebookAI/xlm-roberta-base
  frozen_layers: 8

text_map:
  source: fitted # fitted, shipped
  ridge: 0.3

regions:
  detector: google/owlvit-base-patch32
  pixels: 768
  shape: own # own (the frame's, in 7/12 of the patches), square
  top_k: 50
  features: detector # detector, clip, or a folder of your own

segment_features:
  video_xclip: microsoft/xclip-base-patch32
  video_git: microsoft/git-base-vatex

model:
  fusion: none # none, frame_cos, frame_span, video_xclip, video_git
  centre_pictures: true
  english_frames: false
  localization: calibrated # calibrated, joint, find2find, dvsa, none
  actions: verbs # verbs, sentences
  mentions: detected # detected, candidates, gold
  span: projected # projected, boundary
  link_loss: sigmoid # sigmoid, softmax
  pair_features: true
  mention_vectors: false
  rounds: 3
  recurrent: false
  members: 3
  tuned_layers: 0
  lora_rank: 16
  width: 128
  input_dropout: 0.35
  dropout: 0.1
  pooled_links: true
  link_threshold: 0.5
  input_threshold: 0.4
  box_threshold: 0.33

train:
  seed: 0
  start_from: null # shipped, or a model folder
  languages: all # all, or a list such as [en, de]
  mention_languages: null # null for the same
  epochs: 12
  min_updates: 150
  entry_epochs: 14
  batch_recipes: 8
  schedule: joint # joint, alternating
  optimizer: adamw_one_cycle # adamw_one_cycle, adam
  learning_rate: 0.0025
  encoder_learning_rate: 0.001
  weight_decay: 0.05
  average_last: 0.4
  reorder: 0.15
  join: 0.15
  splice: 0.6
  mention_weight: 1.0
  relation_weight: 0.6
  localization_weight: 0.3

evaluate:
  split: dev # dev, test
  against: null # another run's predictions.jsonl, for a paired test
