const FACTOR = 'pkg/balance/factor';
const SERVER = 'server/etcdserver';
const STORAGE = 'server/storage';

/** Questions that name no setting, function or message. Model-written, with model-labelled answer lines. */
export const PLAIN_QUESTION_SETS = [
  {
    repository: 'etcd-io/etcd',
    sha: 'c34dc7ee0048fd2bcc44d50beff002e5e8069b69',
    tuned: true,
    questions: {
      'How far must a learner have caught up before it can be promoted?': [
        `${SERVER}/server.go:113`,
        `${SERVER}/server.go:1580`,
      ],
      'When does the server reject proposals because applying is behind committing?': [
        `${SERVER}/util.go:61`,
      ],
      'What is the largest request that a client may send?': [
        'server/embed/config.go:65',
        `${SERVER}/v3_server.go:1098 | ${SERVER}/api/v3rpc/grpc.go:74`,
      ],
      'How many operations can one transaction contain?': [
        'server/embed/config.go:62',
        `${SERVER}/api/v3rpc/key.go:210`,
      ],
      'When is a snapshot written to disk?': [`${SERVER}/server.go:1212`],
      'How many log entries are kept for slow followers after compaction?': [`${SERVER}/server.go:85`],
      'What happens if I grant a lease with a very short time to live?': ['server/lease/lessor.go:301'],
      'How is the revocation of expired leases rate limited?': ['server/lease/lessor.go:644'],
      'When does etcd warn about a slow fsync?': [`${STORAGE}/wal/wal.go:47`, `${STORAGE}/wal/wal.go:884`],
      'When does the write-ahead log start a new segment file?': [`${STORAGE}/wal/wal.go:1026`],
      'When are pending writes committed to the backend?': [
        `${STORAGE}/backend/batch_tx.go:110 | ${STORAGE}/backend/batch_tx.go:335`,
      ],
      'How does it check that a write still fits in the space quota?': [`${STORAGE}/quota.go:133`],
      'How much clock drift between peers triggers a warning?': [
        `${SERVER}/api/rafthttp/probing_status.go:80`,
      ],
      'Which member is chosen when leadership is transferred?': [`${SERVER}/server.go:1286`],
      'How is the timeout of a request calculated?': ['server/config/config.go:319'],
      'How long until a simple auth token expires?': ['server/auth/simple_token.go:42'],
      'How many unsynced watchers are synchronized at a time?': [`${STORAGE}/mvcc/watchable_store.go:41`],
      'When is a watch response split into fragments?': [`${SERVER}/api/v3rpc/watch.go:588`],
      'Must the election timeout be larger than the heartbeat interval?': ['server/embed/config.go:987'],
      'How often does periodic compaction run?': [`${SERVER}/api/v3compactor/periodic.go:171`],
    },
  },
  {
    repository: 'apache/kvrocks',
    sha: '5fccd57c66bc8f0e4138924fe6a0148931e5650f',
    tuned: false,
    questions: {
      'When are new connections refused because there are too many clients?': ['src/server/worker.cc:342'],
      'What stops writes when the database grows too big?': ['src/storage/storage.cc:839'],
      'Which commands end up in the slow log?': ['src/server/server.cc:1607'],
      'Why does a replica reject write commands?': ['src/server/redis_connection.cc:481'],
      'Can a replica answer with stale data while its master is down?': [
        'src/server/redis_connection.cc:491',
      ],
      'How is the speed of a full replication limited?': ['src/commands/cmd_replication.cc:291'],
      'When are old backups purged?': ['src/server/server.cc:794'],
      'How does the compaction checker pick files with many deleted keys?': [
        'src/storage/compaction_checker.cc:114 | src/storage/compaction_checker.cc:127',
      ],
      'How is a key mapped to its cluster slot?': ['src/cluster/redis_slot.cc:61'],
      'How long can an inline command be?': [
        'src/server/redis_request.h:35',
        'src/server/redis_request.cc:85',
      ],
      'When does the master send its buffered batches to a replica?': ['src/cluster/replication.cc:142'],
      'When does slot migration stop sending incremental data and forbid writes?': [
        'src/cluster/slot_migrate.cc:1138 | src/cluster/slot_migrate.cc:1368',
      ],
      'How big is each segment of a bitmap?': ['src/types/redis_bitmap.cc:36'],
      'How are commands sampled for profiling?': ['src/server/redis_connection.cc:317'],
      'How does compaction drop the subkeys of an expired key?': ['src/storage/compact_filter.cc:95'],
    },
  },
  {
    repository: 'cockroachdb/pebble',
    sha: 'f82e3ff74d10b1f33df146eefc5661518f868542',
    tuned: false,
    questions: {
      'When do writes stall because too many memtables are waiting to be flushed?': ['db.go:2561'],
      'How many sublevels in L0 stop writes?': ['options.go:1684', 'db.go:2590'],
      'When is a batch too large to go into the memtable?': ['db.go:829', 'open.go:160'],
      'How does the size of a new memtable grow?': ['db.go:2455 | db.go:2450'],
      'When is the manifest rotated?': ['version_set.go:454'],
      'How does compaction debt add concurrent compactions?': ['compaction_picker.go:1355'],
      'How many files does a compaction within L0 need at least?': ['compaction_picker.go:27'],
      'When do repeated reads of a file trigger a compaction?': ['iterator.go:931'],
      'Does a range deletion cause a delayed flush?': ['db.go:867'],
      'How much data must be queued before a flush starts?': ['compaction.go:1416'],
      'When does the WAL fail over to the secondary disk?': ['wal/failover_manager.go:439'],
      'How dense must tombstones be for a table to be compacted?': [
        'options.go:1768',
        'compaction_picker.go:1846',
      ],
      'How many old logs are kept for recycling?': ['open.go:298'],
      'How much may an output file overlap its grandparent level?': ['compaction.go:75'],
      'How big is a data block by default?': ['internal/base/options.go:12'],
    },
  },
  {
    repository: 'pingcap/tiproxy',
    sha: 'dd4b39c2103944c8f3b4f805e26fa0249f05508b',
    tuned: false,
    questions: {
      'When is a new client turned away because the proxy is full?': ['pkg/proxy/proxy.go:204'],
      'How uneven must connection counts be before sessions are migrated?': [
        `${FACTOR}/factor_conn.go:14`,
        `${FACTOR}/factor_conn.go:61`,
      ],
      'When is a backend at risk of running out of memory?': [`${FACTOR}/factor_memory.go:86`],
      'When are CPU metrics too old to be used?': [
        `${FACTOR}/factor_cpu.go:21`,
        `${FACTOR}/factor_cpu.go:134`,
      ],
      'When are two backends balanced enough by CPU usage?': [`${FACTOR}/factor_cpu.go:280`],
      'How soon is a failed redirection tried again?': ['pkg/balance/router/router.go:63'],
      'How often does the router rebalance?': ['pkg/balance/router/router.go:60'],
      'Which packets are too small to be compressed?': ['pkg/proxy/net/compress.go:38'],
      'How long does the proxy keep trying to connect to a backend?': [
        'pkg/proxy/backend/backend_conn_mgr.go:45',
      ],
      'How often is the configuration file checked for changes?': ['pkg/manager/config/manager.go:25'],
      'Is there a limit on the size of a handshake packet?': ['pkg/proxy/backend/authenticator.go:291'],
      'When is a large packet forwarded as a stream?': ['pkg/proxy/backend/backend_conn_mgr.go:395'],
      'How long are the metrics of a removed backend kept?': ['pkg/balance/observer/backend_observer.go:24'],
      'How quickly are connections moved off an unhealthy backend?': [
        `${FACTOR}/factor_status.go:18 | ${FACTOR}/factor_health.go:23`,
      ],
      'How big is the read buffer for TLS?': ['pkg/proxy/net/tls.go:18'],
    },
  },
];
