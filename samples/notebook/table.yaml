name: notebook
tasks:
  - id: jupyter
    run: jupyter server --port 8888
    port: 8888
    timeout: 8h
