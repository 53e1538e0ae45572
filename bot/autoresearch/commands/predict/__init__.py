"""predict: a panel of personas analyses code, debates its findings and votes."""
