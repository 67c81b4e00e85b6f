-- What the server and the user allow the slot $1. A temporary slot, and its sender, last only moments.
SELECT current_setting('wal_level') AS wal_level,
       pg_is_in_recovery() AS is_standby,
       current_setting('max_slot_wal_keep_size', true) = '-1' AS keeps_any_log,
       current_setting('max_replication_slots') AS max_replication_slots,
       (SELECT count(*) FROM pg_replication_slots WHERE slot_name <> $1 AND NOT temporary) AS other_slots,
       current_setting('max_wal_senders') AS max_wal_senders,
       (SELECT count(*) FROM pg_stat_replication sender
        WHERE NOT EXISTS (SELECT FROM pg_replication_slots
                          WHERE active_pid = sender.pid AND (slot_name = $1 OR temporary))) AS other_senders,
       EXISTS (SELECT FROM pg_roles
               WHERE rolname = current_user AND (rolreplication OR rolsuper)
                  OR rolname = 'rds_replication' AND pg_has_role(oid, 'USAGE')) AS may_replicate,
       has_database_privilege(current_database(), 'CREATE') AS may_create,
       quote_ident(current_user) AS role, quote_ident(current_database()) AS database,
       (SELECT system_identifier FROM pg_control_system()) AS origin
