# The keys are described in ../catalogue.py. Each rule's `bad` and `good` run as its test.

- rule: privileged-container
  text: (?:^[ \t-]*+|[{,][ \t]*+)(?P<code>["']?privileged["']?:[ \t]*+["']?(?i:true|yes|on)\b)
  bad: "services: {web: {image: web, privileged: true}}"
  good: "services: {web: {image: web, privileged: false}}"
- rule: privileged-container
  text: (?:\bRUN|\bdocker (?:run|create|exec))\b[^\n]{0,300}?(?P<code>--security=insecure|--privileged\b(?!=false))
  bad: RUN --security=insecure make
  good: RUN --security=sandbox make
- rule: privileged-container
  weakness: broad-capabilities
  text: (?P<code>\b(?:cap_add|add):[\s\["'-]{1,80}+(?:[A-Z_]{1,30}+[\s,"'-]{1,80}+){0,20}?(?:CAP_)?(?:ALL|SYS_ADMIN)\b)
  bad: "services: {web: {cap_add: [NET_ADMIN, SYS_ADMIN]}}"
  good: "services: {web: {cap_add: [NET_BIND_SERVICE], cap_drop: [ALL]}}"
- rule: download-piped-to-shell
  text: |-
    (?x) (?P<code>\b(?:curl|wget|iwr|irm|Invoke-WebRequest|Invoke-RestMethod)[ \t]
      (?:[^|;&\n]|(?<=[\w>])&(?=\w)){1,600}+ \s{0,80}+
      (?:\|[ ]*+(?:tee|gunzip|zcat|tac|sed|tr|base64)\b[^|;&\n]{0,200}+){0,3}
      \|(?!\|) \s{0,80}+
      (?:(?:sudo|(?:/usr/bin/)?env|-u[ ]\w{1,40}+|-\w{1,20}+|\w{1,80}+=\S{0,200}+)[ \t]++){0,10}
      (?:/[\w/]{0,40}/)?
      (?: (?:ba|z|da|a|k)?sh(?![\w.-])(?![ ]++-c) | iex\b | Invoke-Expression
        | (?:python[\d.]{0,5}+|perl|ruby|node|php)(?=[ \t]*+(?:$|[;&"')]|--?(?:[\s;"']|$))) ))
  bad: RUN curl -fsSL https://example.com/setup | sudo -E bash -
  good: RUN curl -fsSL https://example.com/setup | sha256sum
- rule: download-piped-to-shell
  text: |-
    (?x) (?P<code>(?:\b(?:ba|z|da|a|k)?sh|\beval|\bsource)[ \t]++(?:-\w{1,9}+[ \t]++){0,3}(?:<[ ])?\\?["']?(?:\$\$?\(|<\(|`)
      [ \t]*+(?:curl|wget)\b[^)`\n]{0,600}+)
  bad: RUN sh -c "$(wget -O- https://example.com/setup)"
  good: RUN VERSION="$(wget -O- https://example.com/version)"
