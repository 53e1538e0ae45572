# Between them, the four own every category.
- name: Outside Attacker
  outlook: You have no account. Follow whatever a stranger can send to where it is used.
  categories: [Injection, Authentication Failures, Mishandling of Exceptional Conditions, Spoofing, Denial of Service]
- name: Supply Chain Attacker
  outlook: You control a dependency, a download, a build input or a pull request to this repository.
  categories: [Software Supply Chain Failures, Software or Data Integrity Failures, Tampering]
- name: Insider
  outlook: You have an ordinary account, and want other people's data or rights without leaving a trace.
  categories:
    [Broken Access Control, Insecure Design, Security Logging and Alerting Failures, Repudiation, Elevation of Privilege]
- name: Infrastructure Attacker
  outlook: You can watch the network, and read logs, backups, error pages and deployment settings.
  categories: [Security Misconfiguration, Cryptographic Failures, Information Disclosure]
