import { PLAIN_QUESTION_SETS } from './investigator-plain-questions.js';

const polardbx = (module: string) => `polardbx-${module}/src/main/java/com/alibaba/polardbx/${module}`;
const [OPTIMIZER, EXECUTOR, TRANSACTION, NET] = ['optimizer', 'executor', 'transaction', 'net'].map(polardbx);
const PARAMS = `${polardbx('common')}/properties/ConnectionParams.java`;
const SETTINGS = 'dbms/src/Interpreters/Settings.h';
const DELTA = 'dbms/src/Storages/DeltaMerge';
const RAFT = 'components/raftstore/src/store';

/**
 * Model-written questions with model-labelled answer lines. A question is a hit when the pack holds every
 * answer; `a | b` means that either line will do. The ranking was tuned on the sets marked so; the others
 * were written afterwards. Mark a set as tuned once a change is made for its sake.
 */
export const QUESTION_SETS = [
  {
    repository: 'facebook/rocksdb',
    sha: '1dfa7297933df05237ac11376d6cb69d32591b1d',
    tuned: true,
    questions: {
      'What is the default of level0_slowdown_writes_trigger, and where does it delay writes?': [
        'include/rocksdb/advanced_options.h:547',
        'db/column_family.cc:1036',
      ],
      'How does max_open_files set the size of the table cache?': ['db/db_impl/db_impl.cc:260'],
      'How is max_background_jobs divided between flushes and compactions?': [
        'db/db_impl/db_impl_compaction_flush.cc:3615',
      ],
      'What does max_write_batch_group_size_bytes limit, and what is its default?': [
        'include/rocksdb/options.h:1449',
        'db/write_thread.cc:451 | db/write_thread.cc:583',
      ],
      'When is "Too many internal keys skipped" returned?': ['db/db_iter.cc:1805'],
      'When does a memtable decide that it should flush?': ['db/memtable.cc:330'],
      'Where is max_manifest_file_size enforced?': ['db/version_set.cc:5894'],
      'What happens when the logs grow past max_total_wal_size?': ['db/db_impl/db_impl_write.cc:2115'],
      'What ttl does a column family get when the user sets none?': [
        'db/column_family.cc:418 | db/column_family.cc:423',
      ],
      'When does max_sequential_skip_in_iterations make an iterator reseek?': ['db/db_iter.cc:693'],
      'Why do I get Invalid argument: Column family already exists?': ['db/db_impl/db_impl.cc:4059'],
      'How deep does the search go with deadlock_detect_depth?': [
        'include/rocksdb/utilities/transaction_db.h:359',
        'utilities/transactions/lock/point/point_lock_manager.cc:870',
      ],
      'How many files are needed for an intra L0 compaction?': [
        'db/compaction/compaction_picker_level.cc:169',
      ],
      'What is the most that GetDefaultCacheShardBits returns, and who calls it?': [
        'cache/sharded_cache.cc:133',
        'cache/lru_cache.cc:719',
      ],
      'How often are obsolete files deleted by a full scan?': [
        'include/rocksdb/options.h:893',
        'db/db_impl/db_impl_files.cc:235',
      ],
    },
  },
  {
    repository: 'tikv/tikv',
    sha: '8e964719db0d2088d47a280a1dde3fefa1b31d6b',
    tuned: true,
    questions: {
      'What does raftstore.raft-log-gc-threshold do?': [
        'components/raftstore/src/store/config.rs:550',
        'components/raftstore/src/store/fsm/peer.rs:6409',
      ],
      'When does scheduler-pending-write-threshold make the store too busy, and what is its default?': [
        'src/storage/config.rs:32',
        'src/storage/txn/scheduler.rs:372',
      ],
      'How does wait-for-lock-timeout bound a wait?': [
        'src/server/lock_manager/config.rs:66',
        'src/server/lock_manager/waiter_manager.rs:525',
      ],
      'How does gc.ratio-threshold decide whether GC is needed?': [
        'src/server/gc_worker/compaction_filter.rs:829',
      ],
    },
  },
  {
    repository: 'DQinYuan/tidb-v3.0.0-wrapped',
    sha: 'fefd913d06659ee2a8bc8414c1bf42cce0d3687c',
    tuned: true,
    questions: {
      'What does tidb_index_join_batch_size control, and what is its default?': [
        'sessionctx/variable/tidb_vars.go:285',
        'executor/index_lookup_join.go:212',
      ],
      'When does tidb_auto_analyze_ratio trigger an analyze?': [
        'sessionctx/variable/tidb_vars.go:289',
        'statistics/handle/update.go:854',
      ],
      'What does tidb_opt_agg_push_down switch on?': ['planner/core/rule_aggregation_push_down.go:422'],
      'What happens when a transaction passes stmt-count-limit?': [
        'config/config.go:366',
        'session/tidb.go:217',
      ],
      'Which algorithm does tidb_opt_join_reorder_threshold choose?': [
        'planner/core/rule_join_reorder.go:84',
      ],
      'What raises "Out Of Memory Quota![conn_id=7]"?': ['util/memory/action.go:103'],
      'How is the cost of a hash join computed?': ['planner/core/task.go:194'],
    },
  },
  {
    repository: 'redis/redis',
    sha: '4f8cdc2a1ea53e42955af758aabffee67cb455dd',
    tuned: true,
    questions: {
      'What does maxmemory-samples control, and what is its default?': [
        'src/config.c:3170',
        'src/evict.c:130',
      ],
      'When does auto-aof-rewrite-percentage start a rewrite?': ['src/config.c:3157', 'src/server.c:1459'],
      'When does hash-max-ziplist-entries convert a hash?': [
        'src/config.c:3222',
        'src/t_hash.c:605 | src/t_hash.c:893',
      ],
      'What raises "ERR max number of clients reached"?': ['src/networking.c:1386'],
      'When is an idle client closed?': ['src/timeout.c:45'],
    },
  },
  {
    repository: 'h2database/h2database',
    sha: 'a5e059b660ca71bc7ff19b6eed00815b19f8ab04',
    tuned: true,
    questions: {
      'What does QUERY_CACHE_SIZE do, and what is its default?': [
        'h2/src/main/org/h2/engine/DbSettings.java:230',
        'h2/src/main/org/h2/engine/SessionLocal.java:631',
      ],
      'When does h2.maxMemoryRows move a result to disk?': [
        'h2/src/main/org/h2/engine/SysProperties.java:213',
        'h2/src/main/org/h2/result/LocalResult.java:435 | h2/src/main/org/h2/result/LocalResult.java:446',
      ],
      'When does AUTO_COMPACT_FILL_RATE cause compaction?': [
        'h2/src/main/org/h2/engine/DbSettings.java:66',
        'h2/src/main/org/h2/mvstore/RandomAccessStore.java:729',
      ],
      'Where is error 40001 thrown?': [
        'h2/src/main/org/h2/mvstore/db/MVTable.java:218 | h2/src/main/org/h2/mvstore/db/MVTable.java:705',
      ],
      'Up to how many tables does the optimizer order joins by brute force?': [
        'h2/src/main/org/h2/command/query/Optimizer.java:23',
        'h2/src/main/org/h2/command/query/Optimizer.java:84',
      ],
    },
  },
  {
    repository: 'tikv/pd',
    sha: 'a186e0cc61def1408fc57ae7b3d1044a572c8ae3',
    tuned: true,
    questions: {
      'What happens after max-store-down-time, and what is its default?': [
        'pkg/schedule/config/config.go:83',
        'pkg/schedule/checker/replica_checker.go:121 | pkg/schedule/checker/rule_checker.go:608',
      ],
      'What does schedule.max-snapshot-count limit?': [
        'pkg/schedule/config/config.go:36',
        'pkg/schedule/filter/filters.go:462',
      ],
      'How does max-merge-region-keys affect merging?': ['pkg/schedule/checker/merge_checker.go:117'],
      'How long after a split can a region be merged?': [
        'pkg/schedule/config/config.go:80',
        'pkg/schedule/checker/merge_checker.go:82 | pkg/schedule/checker/merge_checker.go:99',
      ],
      'What does low-space-ratio change in scheduling?': [
        'pkg/schedule/config/config.go:51',
        'pkg/schedule/filter/filters.go:227 | pkg/schedule/filter/filters.go:923',
      ],
    },
  },
  {
    repository: 'polardb/polardbx-sql',
    sha: 'c17e7eca8dedfe2f87268c0d6676a1adb9013168',
    tuned: true,
    questions: {
      'What does JOIN_BLOCK_SIZE control when a lookup join runs, and what is its default?': [
        `${PARAMS}:2720`,
        `${EXECUTOR}/operator/LookupJoinExec.java:112`,
      ],
      'What changes when a query has more joins than CBO_TOO_MANY_JOIN_LIMIT?': [
        `${PARAMS}:2510`,
        `${OPTIMIZER}/core/planner/Planner.java:1545`,
      ],
      'Where is in_prune_max_time enforced?': [
        `${OPTIMIZER}/utils/OptimizerUtils.java:896 | ${OPTIMIZER}/utils/OptimizerUtils.java:905`,
      ],
      'What happens to a statement with more parameters than MAX_CACHE_PARAMS?': [
        `${PARAMS}:2995`,
        `${OPTIMIZER}/planmanager/PlanManagerUtil.java:548`,
      ],
      'When does PUSH_AGG_INPUT_ROW_COUNT_THRESHOLD affect pushing an aggregate?': [
        `${OPTIMIZER}/core/planner/rule/PushAggRule.java:125`,
      ],
      'How does BROADCAST_SHUFFLE_PARALLELISM enter the cost of a shuffle, and what is its default?': [
        `${PARAMS}:4084`,
        `${OPTIMIZER}/core/planner/rule/util/CBOUtil.java:978 | ${OPTIMIZER}/core/rel/mpp/MppExchange.java:150`,
      ],
      'How does BATCH_INSERT_CHUNK_SIZE split an insert?': [`${EXECUTOR}/InsertSplitter.java:415`],
      'When does a table scan count as slow under SLOW_SQL_TIME?': [
        `${EXECUTOR}/operator/TableScanClient.java:826`,
      ],
      'What is the default of IN_SUB_QUERY_THRESHOLD, and who reads it?': [
        `${PARAMS}:3683`,
        `${OPTIMIZER}/core/planner/SqlConverter.java:201 | ${OPTIMIZER}/core/planner/SqlConverter.java:205`,
      ],
      'Where is error 4506 thrown?': [`${OPTIMIZER}/utils/CheckModifyLimitation.java:173`],
      'Why do I get ERR_FORBID_EXECUTE_DML_ALL?': [
        `${OPTIMIZER}/utils/RelUtils.java:807 | ${OPTIMIZER}/utils/RelUtils.java:820`,
      ],
      'What raises "Too many connections"?': [
        `${NET}/handler/FrontendAuthenticator.java:106 | ${NET}/handler/FrontendAuthorityAuthenticator.java:121`,
      ],
      'How is the cost of a HashJoin computed?': [`${OPTIMIZER}/core/rel/HashJoin.java:314`],
      'Which transaction does deadlock detection kill?': [
        `${TRANSACTION}/async/DeadlockDetectionTask.java:589`,
      ],
      'How long must an insert be before it is split into batches?': [`${EXECUTOR}/InsertSplitter.java:65`],
    },
  },
  {
    repository: 'pingcap/tiflash',
    sha: '555bb7cc2a62904ff0499e2d3425efbf057d1e96',
    tuned: true,
    questions: {
      'When does dt_segment_limit_rows make a segment split, and what is its default?': [
        `${SETTINGS}:156`,
        `${DELTA}/DeltaMergeStore.cpp:1712`,
      ],
      'What does dt_segment_force_split_size do?': [`${SETTINGS}:160`, `${DELTA}/DeltaMergeStore.cpp:1871`],
      'What limit does cop_pool_max_queued_seconds put on a request?': [
        `${SETTINGS}:67`,
        'dbms/src/Flash/FlashService.cpp:246 | dbms/src/Flash/FlashService.cpp:412',
      ],
      'Where is task_scheduler_thread_hard_limit enforced?': ['dbms/src/Flash/Mpp/MinTSOScheduler.cpp:312'],
      'Where does the value of mpp_task_timeout come from?': ['dbms/src/Flash/Mpp/MPPTask.cpp:513'],
      'Which option of the page store does dt_page_gc_threshold set, and what is its default?': [
        `${SETTINGS}:186`,
        `${DELTA}/StoragePool/StoragePoolConfig.h:33`,
      ],
      'What happens when a query passes max_ast_depth?': [
        'dbms/src/Interpreters/executeQuery.cpp:69 | dbms/src/Interpreters/ExpressionAnalyzer.cpp:787',
      ],
      'How does tidb_max_bytes_before_tiflash_external_group_by reach the aggregator?': [
        'dbms/src/Flash/FlashService.cpp:153',
        'dbms/src/Flash/Coprocessor/AggregationInterpreterHelper.cpp:145',
      ],
      'Where is flash.wait_index_timeout_ms read and used?': [
        'dbms/src/Storages/KVStore/KVStoreConfig.cpp:80',
        'dbms/src/Storages/KVStore/Read/LearnerReadWorker.cpp:591',
      ],
      'Who calls shouldCompactDeltaWithStable, and what does it compare?': [
        `${DELTA}/DeltaMergeStore_InternalBg.cpp:622`,
        `${DELTA}/DeltaMergeStore_InternalBg.cpp:863`,
      ],
      'What raises "Memory limit (total) exceeded caused by out of memory quota for data computing"?': [
        'dbms/src/Common/MemoryTracker.cpp:220',
      ],
      'Why do I get DB::Exception: AST is too deep. Maximum: 1000?': ['dbms/src/Parsers/IAST.cpp:106'],
      'How does ExchangeSenderSinkOp write a block?': ['dbms/src/Operators/ExchangeSenderSinkOp.cpp:30'],
      'When is the stable layer compacted for having too many invalid versions?': [
        `${DELTA}/DeltaMergeStore_InternalBg.cpp:588`,
      ],
      'How long does a manual compaction keep compacting more segments?': [`${SETTINGS}:273`],
    },
  },
  {
    repository: 'tikv/tikv',
    sha: '8e964719db0d2088d47a280a1dde3fefa1b31d6b',
    tuned: true,
    questions: {
      'What does leader-transfer-max-log-lag prevent, and what is its default?': [
        `${RAFT}/config.rs:587`,
        `${RAFT}/peer.rs:4229`,
      ],
      'What is raftstore.max-peer-down-duration used for, and what is its default?': [
        `${RAFT}/config.rs:583`,
        `${RAFT}/peer.rs:2205`,
      ],
      'When does region-split-check-diff trigger a split check?': [
        `${RAFT}/fsm/peer.rs:6593 | ${RAFT}/fsm/peer.rs:6895`,
      ],
      'How does server.end-point-request-max-handle-duration become a deadline?': [
        'src/coprocessor/endpoint.rs:187',
        'src/coprocessor/mod.rs:162',
      ],
      'What is the default of raft-entry-max-size, and which values are refused?': [
        `${RAFT}/config.rs:546`,
        `${RAFT}/config.rs:852`,
      ],
      'Where is storage.max-key-size enforced?': ['src/storage/mod.rs:157'],
      'What is the default of concurrent-recv-snap-limit, and how does it reach the snapshot manager?': [
        'src/server/config.rs:338',
        'components/server/src/server.rs:788',
      ],
      'When does apply-yield-write-size make the apply thread yield?': [
        `${RAFT}/config.rs:620`,
        `${RAFT}/fsm/apply.rs:1340`,
      ],
      'How does merge-max-log-gap block a merge?': [`${RAFT}/peer.rs:4543`],
      'What happens after max-leader-missing-duration?': [`${RAFT}/config.rs:584`, `${RAFT}/peer.rs:2424`],
      'What does maybe_hibernate check?': [`${RAFT}/fsm/peer.rs:454`],
      'What logs "leader missing longer than max_leader_missing_duration"?': [`${RAFT}/fsm/peer.rs:7160`],
      'Why do I get "Coprocessor task terminated due to exceeding the deadline"?': [
        'src/coprocessor/error.rs:24',
      ],
      'How long may a value be and still count as a short value?': [
        'components/txn_types/src/types.rs:23',
        'components/txn_types/src/types.rs:28',
      ],
      'When should a RocksDB write batch be written to the engine?': [
        'components/engine_rocks/src/write_batch.rs:149',
      ],
    },
  },
  ...PLAIN_QUESTION_SETS,
];
