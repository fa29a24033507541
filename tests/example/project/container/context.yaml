batch:
  ferry_ref: 1.4.0
  cuda12.9:
    runtime_image: registry.example/batch
    runtime_image_tag: 3.1-cu129
  cuda13.0:
    runtime_image: registry.example/batch
    runtime_image_tag: 3.1-cu130

chat:
  ferry_ref: 1.4.0 # chat
  cuda12.9:
    runtime_image: registry.example/chat
    runtime_image_tag: 0.5-cu129
  cuda13.0:
    runtime_image: registry.example/chat
    runtime_image_tag: 0.5-cu130
