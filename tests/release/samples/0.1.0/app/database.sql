BEGIN TRANSACTION;
CREATE TABLE answers (
    tenant TEXT NOT NULL REFERENCES repositories ON DELETE CASCADE,
    name TEXT NOT NULL,
    written DOUBLE PRECISION NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (tenant, name)
);
INSERT INTO "answers" VALUES('3000000109-3000000099','a3a473194f1bca496af3d417817dcebe',1767614397.5701647,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null, \"threat_model\": {\"assets\": [\"Orders\"], \"boundaries\": [\"HTTP to SQL\"], \"surface\": [\"`find`, open to all\"]}}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000099','6879fd2a53bff56ef9926e8e9c6f34e6',1767614397.6180983,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null, \"examined\": [\"Injection\", \"Authentication Failures\", \"Mishandling of Exceptional Conditions\", \"Spoofing\", \"Denial of Service\"]}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000099','e17a1868af9b4d49ca316845039802cb',1767614397.6322496,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null, \"examined\": [\"Broken Access Control\", \"Insecure Design\", \"Security Logging and Alerting Failures\", \"Repudiation\", \"Elevation of Privilege\"]}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000099','d29978250a4fac165d6120692cdbf3ee',1767614397.6343195,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null, \"examined\": [\"Security Misconfiguration\", \"Cryptographic Failures\", \"Information Disclosure\"]}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000099','73ffaf69b71546df005cd743d6d908c3',1767614397.636221,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null, \"examined\": [\"Software Supply Chain Failures\", \"Software or Data Integrity Failures\", \"Tampering\"]}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000099','7945d24c89c1ee03c8d3eb4f7b962fd5',1767614397.725346,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000099','106188ce58df3cbd1c63ce5d0a3278c9',1767614397.7311723,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000099','e7859d90fae9cd3ed354c1d193ba67fd',1767614397.7363145,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000099','c32116be4a49831bad100ad2c94f5213',1767614397.7382457,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000099','d483730d81dc970d96ed44abb03e9809',1767614397.7402036,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000099','6cebb3cff9dfe889b9e0a8f8204e9bc3',1767614399.3830073,'{"gate":{"result":"PASS","reason":"STABLE: 2 tests passed on both sides.","advisory":false},"report":{"verdict":"STABLE","commands":{"test":"python -S junit.py > {report}"},"detected":"","tests":[],"dimensions":[{"name":"functional","summary":"2 tests passed on both sides.","ran":true,"unavailable":false,"breaks":[],"score":null},{"name":"integration-e2e","summary":"Not configured.","ran":false,"unavailable":false,"breaks":[],"score":null},{"name":"flakiness","summary":"No test was shown to be less reliable.","ran":true,"unavailable":false,"breaks":[],"score":100.0},{"name":"api-contract","summary":"Not configured.","ran":false,"unavailable":false,"breaks":[],"score":null},{"name":"data-migration","summary":"Not configured.","ran":false,"unavailable":false,"breaks":[],"score":null},{"name":"performance","summary":"Not configured.","ran":false,"unavailable":false,"breaks":[],"score":null},{"name":"resource","summary":"Not configured.","ran":false,"unavailable":false,"breaks":[],"score":null},{"name":"visual-ui","summary":"Not configured.","ran":false,"unavailable":false,"breaks":[],"score":null}],"score":100.0,"arithmetic":"(0.30 x 100 (flakiness)) / 0.30 = 100","blind_spot":"","runs":2},"checks":[]}');
INSERT INTO "answers" VALUES('3000000109-3000000097','98617e8b81ef1af65467768af540db4c',1767614400.1827004,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null, \"threat_model\": {\"assets\": [\"Orders\"], \"boundaries\": [\"HTTP to SQL\"], \"surface\": [\"`find`, open to all\"]}}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000097','f60ed285ddcba84ceec1891949ccca9e',1767614400.2174737,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null, \"examined\": [\"Software Supply Chain Failures\", \"Software or Data Integrity Failures\", \"Tampering\"]}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000097','dd7bb000b68e6a5eb1ee1e1e6a14de99',1767614400.2249262,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null, \"examined\": [\"Injection\", \"Authentication Failures\", \"Mishandling of Exceptional Conditions\", \"Spoofing\", \"Denial of Service\"]}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000097','aa719d93743e056ab480d7700d3a9ee0',1767614400.2270348,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null, \"examined\": [\"Security Misconfiguration\", \"Cryptographic Failures\", \"Information Disclosure\"]}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000097','3fc6c87e10bacfebd0bc93f3cd414c95',1767614400.2285752,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null, \"examined\": [\"Broken Access Control\", \"Insecure Design\", \"Security Logging and Alerting Failures\", \"Repudiation\", \"Elevation of Privilege\"]}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000097','9b6f729ac8f05ec7185279f238c75e6b',1767614400.2883077,'{"version":1,"answer":"{\"findings\": [{\"path\": \"billing/invoice.py\", \"line\": 6, \"quote\": \"return amount // people\", \"title\": \"A share loses its cents\", \"description\": \"This happens: a share loses its cents.\", \"recommendation\": \"Guard against it.\", \"replacement\": \"    return amount / people\", \"category\": \"correctness\", \"severity\": \"CRITICAL\", \"confidence\": \"HIGH\", \"cwe\": null}], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000097','145dcd290cf23b5f7b06629d61fddf29',1767614400.2913218,'{"version":1,"answer":"{\"findings\": [{\"path\": \"billing/invoice.py\", \"line\": 6, \"quote\": \"return amount // people\", \"title\": \"A share loses its cents\", \"description\": \"This happens: a share loses its cents.\", \"recommendation\": \"Guard against it.\", \"replacement\": \"    return amount / people\", \"category\": \"correctness\", \"severity\": \"CRITICAL\", \"confidence\": \"HIGH\", \"cwe\": null}], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000097','d46385a49644dc9eb15d28f84de52505',1767614400.2933354,'{"version":1,"answer":"{\"findings\": [{\"path\": \"billing/invoice.py\", \"line\": 6, \"quote\": \"return amount // people\", \"title\": \"A share loses its cents\", \"description\": \"This happens: a share loses its cents.\", \"recommendation\": \"Guard against it.\", \"replacement\": \"    return amount / people\", \"category\": \"correctness\", \"severity\": \"CRITICAL\", \"confidence\": \"HIGH\", \"cwe\": null}], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000097','319987dac6e0c977e9be804758e5993e',1767614400.298841,'{"version":1,"answer":"{\"findings\": [{\"path\": \"billing/invoice.py\", \"line\": 6, \"quote\": \"return amount // people\", \"title\": \"A share loses its cents\", \"description\": \"This happens: a share loses its cents.\", \"recommendation\": \"Guard against it.\", \"replacement\": \"    return amount / people\", \"category\": \"correctness\", \"severity\": \"CRITICAL\", \"confidence\": \"HIGH\", \"cwe\": null}], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000097','b95551b890873a536f7d7b640b0921f4',1767614400.3005228,'{"version":1,"answer":"{\"findings\": [{\"path\": \"billing/invoice.py\", \"line\": 6, \"quote\": \"return amount // people\", \"title\": \"A share loses its cents\", \"description\": \"This happens: a share loses its cents.\", \"recommendation\": \"Guard against it.\", \"replacement\": \"    return amount / people\", \"category\": \"correctness\", \"severity\": \"CRITICAL\", \"confidence\": \"HIGH\", \"cwe\": null}], \"ballots\": [], \"outside_cause\": \"\", \"ruling\": null}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000097','aa40695ea0e81c3cc52dfda72c6485b6',1767614400.3519614,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [{\"finding\": \"F1\", \"severity\": \"CRITICAL\", \"reason\": \"The code shows it.\", \"challenge\": \"\", \"vote\": \"confirm\", \"same_as\": \"\"}], \"outside_cause\": \"\", \"ruling\": null}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000097','efa2b898e4f241b31003ffd755fc4e2d',1767614400.3548188,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [{\"finding\": \"F1\", \"severity\": \"CRITICAL\", \"reason\": \"The code shows it.\", \"challenge\": \"\", \"vote\": \"confirm\", \"same_as\": \"\"}], \"outside_cause\": \"\", \"ruling\": null}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000097','22c7995642fead1947febeff1e277ef3',1767614400.3562558,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [{\"finding\": \"F1\", \"severity\": \"CRITICAL\", \"reason\": \"The code shows it.\", \"challenge\": \"\", \"vote\": \"confirm\", \"same_as\": \"\"}], \"outside_cause\": \"\", \"ruling\": null}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000097','d9931ef759e723e480b117d92bbf41a9',1767614400.357626,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [{\"finding\": \"F1\", \"severity\": \"CRITICAL\", \"reason\": \"The code shows it.\", \"challenge\": \"\", \"vote\": \"confirm\", \"same_as\": \"\"}], \"outside_cause\": \"\", \"ruling\": null}","trail":{"calls":[],"pages":[]}}');
INSERT INTO "answers" VALUES('3000000109-3000000097','923d327a0e19d4cfdcfbb1b52ae8327e',1767614400.3589966,'{"version":1,"answer":"{\"findings\": [], \"ballots\": [{\"finding\": \"F1\", \"severity\": \"CRITICAL\", \"reason\": \"The code shows it.\", \"challenge\": \"\", \"vote\": \"confirm\", \"same_as\": \"\"}], \"outside_cause\": \"\", \"ruling\": null}","trail":{"calls":[],"pages":[]}}');
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('c40212a5-e5e3-4fae-b1a2-4c8d7e512621','1',1767614392000,1767614392000,'autoresearch');
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE deliveries (
    id TEXT PRIMARY KEY,
    origin TEXT,
    received DOUBLE PRECISION NOT NULL
);
INSERT INTO "deliveries" VALUES('the-first-delivery','9720684542d24aa28770ff150d49842b',1767614393.0800436);
INSERT INTO "deliveries" VALUES('3e6f41c5-1451-4e39-894f-cedcf35e43f4','28dc31c1b17841119c69de9a85f644d2',1767614397.9159977);
INSERT INTO "deliveries" VALUES('82b0dc01-b6fc-4a65-83ac-a3fa00fb2227','195d78b2a9c44fceafa2ace2039be651',1767614399.5790465);
INSERT INTO "deliveries" VALUES('50bcc7f6-ffdd-46ef-b565-971f37585105','11a7b41ba0204cffa508a931471b7a91',1767614400.3903048);
INSERT INTO "deliveries" VALUES('9863aea8-c7da-45d6-89bc-e1f46948ed3b','21a2a1d7c1014301bc6b430e998afd2c',1767614400.3947585);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    origin TEXT NOT NULL,
    tenant TEXT NOT NULL REFERENCES repositories ON DELETE CASCADE,
    installation BIGINT NOT NULL,
    lane TEXT NOT NULL,
    turn TEXT,
    job TEXT NOT NULL,
    state TEXT NOT NULL,
    due DOUBLE PRECISION NOT NULL,
    ticket INTEGER NOT NULL DEFAULT 0,
    claim TEXT NOT NULL DEFAULT '',
    failures INTEGER NOT NULL DEFAULT 0,
    takeovers INTEGER NOT NULL DEFAULT 0,
    why TEXT NOT NULL DEFAULT ''
);
INSERT INTO "jobs" VALUES('9720684542d24aa28770ff150d49842b','9720684542d24aa28770ff150d49842b','3000000109-3000000099',3000000109,'review','3000000099/1','{"version":1,"task":"review","delivery":"the-first-delivery","installation":3000000109,"repository":"octo/trusted","repository_id":3000000099,"number":1,"head":"490122e689c4753dfbf0e3a6f1937c50617f2f17","base":"","ref":"","run":0,"remark":null,"rewrite":false,"waited":0.0}','done',1767614393.0724478,0,'d76a003e03fc4100bd67d2737e6b943a',0,0,'');
INSERT INTO "jobs" VALUES('28dc31c1b17841119c69de9a85f644d2','28dc31c1b17841119c69de9a85f644d2','3000000109-3000000099',3000000109,'quick',NULL,'{"version":1,"task":"comment","delivery":"3e6f41c5-1451-4e39-894f-cedcf35e43f4","installation":3000000109,"repository":"octo/trusted","repository_id":3000000099,"number":1,"head":"","base":"","ref":"","run":0,"remark":{"id":3000000116,"author":"maintainer","body":"/autoresearch regression","on_pull":true,"written_at":"2026-12-29T05:20:48Z","inline":false,"replies_to":0},"rewrite":false,"waited":0.0}','done',1767614397.9138596,0,'df6d8ff0fdac4d5ebb185c492796feb5',0,0,'');
INSERT INTO "jobs" VALUES('74964a1d7547426baa5cd921bcf7e18d','28dc31c1b17841119c69de9a85f644d2','3000000109-3000000099',3000000109,'review','3000000099/1','{"version":1,"task":"gate command","delivery":"3e6f41c5-1451-4e39-894f-cedcf35e43f4","installation":3000000109,"repository":"octo/trusted","repository_id":3000000099,"number":1,"head":"","base":"","ref":"","run":0,"remark":{"id":3000000116,"author":"maintainer","body":"/autoresearch regression","on_pull":true,"written_at":"2026-12-29T05:20:48Z","inline":false,"replies_to":0},"rewrite":false,"waited":0.0}','done',1767614398.1675541,0,'1687acacbf6044f7bd12c83836fdc019',0,0,'');
INSERT INTO "jobs" VALUES('195d78b2a9c44fceafa2ace2039be651','195d78b2a9c44fceafa2ace2039be651','3000000109-3000000097',3000000109,'review','3000000097/1','{"version":1,"task":"review","delivery":"82b0dc01-b6fc-4a65-83ac-a3fa00fb2227","installation":3000000109,"repository":"octo/shop","repository_id":3000000097,"number":1,"head":"b23fafcedd2ec4c17f5451f4d16d8adc4568e8f8","base":"","ref":"","run":0,"remark":null,"rewrite":false,"waited":0.0}','running',1767614399.5775838,0,'946edc638937489b893559d62a5dabf4',0,0,'');
INSERT INTO "jobs" VALUES('11a7b41ba0204cffa508a931471b7a91','11a7b41ba0204cffa508a931471b7a91','3000000109-3000000097',3000000109,'review','3000000097/2','{"version":1,"task":"review","delivery":"50bcc7f6-ffdd-46ef-b565-971f37585105","installation":3000000109,"repository":"octo/shop","repository_id":3000000097,"number":2,"head":"4a3c29762a5a4f3f70ea83f769618c42777ce552","base":"","ref":"","run":0,"remark":null,"rewrite":false,"waited":0.0}','waiting',1767614400.3886898,0,'',0,0,'');
INSERT INTO "jobs" VALUES('21a2a1d7c1014301bc6b430e998afd2c','21a2a1d7c1014301bc6b430e998afd2c','3000000109-3000000097',3000000109,'quick',NULL,'{"version":1,"task":"comment","delivery":"9863aea8-c7da-45d6-89bc-e1f46948ed3b","installation":3000000109,"repository":"octo/shop","repository_id":3000000097,"number":3,"head":"","base":"","ref":"","run":0,"remark":{"id":3000000124,"author":"maintainer","body":"/autoresearch predict --goal ''The wording''","on_pull":true,"written_at":"2026-12-29T05:20:51Z","inline":false,"replies_to":0},"rewrite":false,"waited":0.0}','done',1767614400.3938072,0,'9617efd89bb54c3ca45baa743e093da3',0,0,'');
INSERT INTO "jobs" VALUES('adfbf6a2b8a8453eb2857c4e55656d20','21a2a1d7c1014301bc6b430e998afd2c','3000000109-3000000097',3000000109,'review','3000000097/3','{"version":1,"task":"gate command","delivery":"9863aea8-c7da-45d6-89bc-e1f46948ed3b","installation":3000000109,"repository":"octo/shop","repository_id":3000000097,"number":3,"head":"","base":"","ref":"","run":0,"remark":{"id":3000000124,"author":"maintainer","body":"/autoresearch predict --goal ''The wording''","on_pull":true,"written_at":"2026-12-29T05:20:51Z","inline":false,"replies_to":0},"rewrite":false,"waited":0.0}','waiting',1767614400.6011426,0,'',0,0,'');
CREATE TABLE marks (
    name TEXT PRIMARY KEY,
    moment DOUBLE PRECISION NOT NULL
);
INSERT INTO "marks" VALUES('recovered',1767614392.9878693);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
INSERT INTO "operation_outputs" VALUES('28dc31c1b17841119c69de9a85f644d2/0/3000000109',1,'serve','gAROLg==',NULL,NULL,1767614398015,1767614398172,'py_pickle','autoresearch',1767614398000);
INSERT INTO "operation_outputs" VALUES('74964a1d7547426baa5cd921bcf7e18d/0/3000000109',1,'serve','gAROLg==',NULL,NULL,1767614398235,1767614399554,'py_pickle','autoresearch',1767614399000);
INSERT INTO "operation_outputs" VALUES('21a2a1d7c1014301bc6b430e998afd2c/0/3000000109',1,'serve','gAROLg==',NULL,NULL,1767614400458,1767614400603,'py_pickle','autoresearch',1767614400000);
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
INSERT INTO "queues" VALUES('AA8F6E3EBD620FA3C852EBB8E2CFBF79','quick',NULL,2,NULL,NULL,1,1,0.2,1767614392000,1767614392950,'autoresearch',NULL,1,NULL,NULL);
INSERT INTO "queues" VALUES('2403F2D07625FB6F0A85990EC8113A4C','review',NULL,2,NULL,NULL,1,1,0.2,1767614392000,1767614392966,'autoresearch',NULL,1,NULL,NULL);
INSERT INTO "queues" VALUES('F698535FE480E9780B2BF3A1DFD6A1B7','long',NULL,2,NULL,NULL,1,1,0.2,1767614392000,1767614392973,'autoresearch',NULL,1,NULL,NULL);
CREATE TABLE repositories (
    tenant TEXT PRIMARY KEY,
    installation BIGINT NOT NULL,
    used DOUBLE PRECISION NOT NULL
);
INSERT INTO "repositories" VALUES('3000000109-3000000099',3000000109,1767614398.1675541);
INSERT INTO "repositories" VALUES('3000000109-3000000097',3000000109,1767614400.6011426);
CREATE TABLE spending (
    installation BIGINT NOT NULL,
    day TEXT NOT NULL,
    purse TEXT NOT NULL,
    dollars DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (installation, day, purse)
);
INSERT INTO "spending" VALUES(3000000109,'2026-01-05','forks',1.80342999999999475946e-02);
INSERT INTO "spending" VALUES(3000000109,'2026-01-05','own',1.97294899999999939765e-01);
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE versions (version INTEGER PRIMARY KEY);
INSERT INTO "versions" VALUES(1);
CREATE TABLE workers (
    id TEXT PRIMARY KEY,
    expires DOUBLE PRECISION NOT NULL
);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('28dc31c1b17841119c69de9a85f644d2/0/3000000109','{"namedArgs":{},"positionalArgs":["28dc31c1b17841119c69de9a85f644d2",0,3000000109]}',1767614397000);
INSERT INTO "workflow_input" VALUES('74964a1d7547426baa5cd921bcf7e18d/0/3000000109','{"namedArgs":{},"positionalArgs":["74964a1d7547426baa5cd921bcf7e18d",0,3000000109]}',1767614398000);
INSERT INTO "workflow_input" VALUES('195d78b2a9c44fceafa2ace2039be651/0/3000000109','{"namedArgs":{},"positionalArgs":["195d78b2a9c44fceafa2ace2039be651",0,3000000109]}',1767614399000);
INSERT INTO "workflow_input" VALUES('11a7b41ba0204cffa508a931471b7a91/0/3000000109','{"namedArgs":{},"positionalArgs":["11a7b41ba0204cffa508a931471b7a91",0,3000000109]}',1767614400000);
INSERT INTO "workflow_input" VALUES('21a2a1d7c1014301bc6b430e998afd2c/0/3000000109','{"namedArgs":{},"positionalArgs":["21a2a1d7c1014301bc6b430e998afd2c",0,3000000109]}',1767614400000);
INSERT INTO "workflow_input" VALUES('adfbf6a2b8a8453eb2857c4e55656d20/0/3000000109','{"namedArgs":{},"positionalArgs":["adfbf6a2b8a8453eb2857c4e55656d20",0,3000000109]}',1767614400000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('28dc31c1b17841119c69de9a85f644d2/0/3000000109','null',NULL,1767614398000);
INSERT INTO "workflow_output" VALUES('74964a1d7547426baa5cd921bcf7e18d/0/3000000109','null',NULL,1767614399000);
INSERT INTO "workflow_output" VALUES('21a2a1d7c1014301bc6b430e998afd2c/0/3000000109','null',NULL,1767614400000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('28dc31c1b17841119c69de9a85f644d2/0/3000000109','SUCCESS','job',NULL,NULL,NULL,NULL,NULL,NULL,'1ab2230ea7bc4757bd082c3c4eb2e435',1767614397000,1767614398000,'1',NULL,NULL,NULL,1,'quick',NULL,NULL,NULL,1767614398000,NULL,0,'3000000109',NULL,NULL,NULL,'portable_json',NULL,0,0,1767614398000,'null',NULL,NULL,0,'autoresearch','e4b47c69-b5b8-4853-a76e-545c2908ff18',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('74964a1d7547426baa5cd921bcf7e18d/0/3000000109','SUCCESS','job',NULL,NULL,NULL,NULL,NULL,NULL,'1ab2230ea7bc4757bd082c3c4eb2e435',1767614398000,1767614399000,'1',NULL,NULL,NULL,1,'review',NULL,NULL,NULL,1767614398000,NULL,0,'3000000109',NULL,NULL,NULL,'portable_json',NULL,0,0,1767614399000,'null',NULL,NULL,0,'autoresearch','fd0abc58-a2a5-4749-9ffd-58b5e03ed7d6',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('195d78b2a9c44fceafa2ace2039be651/0/3000000109','PENDING','job',NULL,NULL,NULL,NULL,NULL,NULL,'1ab2230ea7bc4757bd082c3c4eb2e435',1767614399000,1767614399000,'1',NULL,NULL,NULL,1,'review',NULL,NULL,NULL,1767614399000,NULL,0,'3000000109',NULL,'dee117a8-d650-4ad0-b141-1728537fbcbc',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'autoresearch','a3174a0c-feea-4585-a98a-c1b4ceefdd5c',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('11a7b41ba0204cffa508a931471b7a91/0/3000000109','ENQUEUED','job',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1767614400000,1767614400000,'1',NULL,NULL,NULL,0,'review',NULL,NULL,NULL,NULL,NULL,0,'3000000109',NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'autoresearch','12602506-d529-406c-91c7-3aaa96f16b05',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('21a2a1d7c1014301bc6b430e998afd2c/0/3000000109','SUCCESS','job',NULL,NULL,NULL,NULL,NULL,NULL,'1ab2230ea7bc4757bd082c3c4eb2e435',1767614400000,1767614400000,'1',NULL,NULL,NULL,1,'quick',NULL,NULL,NULL,1767614400000,NULL,0,'3000000109',NULL,NULL,NULL,'portable_json',NULL,0,0,1767614400000,'null',NULL,NULL,0,'autoresearch','8af37ac6-1273-44a1-bc7c-74bdb2741139',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('adfbf6a2b8a8453eb2857c4e55656d20/0/3000000109','ENQUEUED','job',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1767614400000,1767614400000,'1',NULL,NULL,NULL,0,'review',NULL,NULL,NULL,NULL,NULL,0,'3000000109',NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'autoresearch','2ac7c960-57da-40e0-afa2-00e3f4e99dcb',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX jobs_by_turn ON jobs (turn, state);
CREATE INDEX jobs_by_state ON jobs (state, due);
CREATE INDEX jobs_by_origin ON jobs (origin);
CREATE INDEX jobs_by_tenant ON jobs (tenant);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
COMMIT;
