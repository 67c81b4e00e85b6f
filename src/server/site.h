/* What all requests to one server share. Any number of threads may use each part. */
#pragma once

#include "schedule/scheduler.h"
#include "server/connections.h"
#include "server/downloads.h"
#include "server/editions.h"
#include "server/front.h"
#include "server/metrics.h"
#include "server/quota.h"
#include "server/recording.h"

struct Site {
    Front *front;
    Editions *editions;
    Gate *gate;
    Queue *queue;
    BudgetLimits budget; /* of a query, unless the model states its own */
    Connections *connections;
    Quota *bodies, *exports; /* bytes of large requests, and exports, under way */
    Downloads *downloads;
    Scheduler *scheduler;

    Metrics *metrics;
    atomic_size_t at_work; /* requests that have been read, and whose reply has not ended */
    atomic_bool is_stopping;
};

/* A budget for one query, which is cancelled when the client goes away. A pivot's has no limit of cells. */
Budget *site_budget(const Site *site, const Model *model, struct MHD_Connection *connection);
Budget *site_pivot_budget(const Site *site, const Model *model, struct MHD_Connection *connection);

/* The server's own routes. */
Reply answer_asset(const Visit *visit);
Reply answer_download(const Visit *visit);
Reply answer_report(const Visit *visit);
Reply answer_export(const Visit *visit);
Reply answer_health(const Visit *visit);
Reply answer_metrics(const Visit *visit);
Reply answer_model(const Visit *visit);
Reply answer_openapi(const Visit *visit);
Reply answer_pivot_page(const Visit *visit);
Reply answer_query(const Visit *visit);

/* Saved views. answer_save_view changes the one that the path names, or else adds one. */
Reply answer_list_views(const Visit *visit);
Reply answer_view(const Visit *visit);
Reply answer_save_view(const Visit *visit);
Reply answer_remove_view(const Visit *visit);

/* What is loaded, and what is loading. */
Reply answer_freshness(const Visit *visit);
Reply answer_status(const Visit *visit);
Reply answer_dates(const Visit *visit);
Reply answer_jobs(const Visit *visit);
Reply answer_start_job(const Visit *visit);
Reply answer_cancel_job(const Visit *visit);
Reply answer_archive(const Visit *visit);
Reply answer_restore(const Visit *visit);
Reply answer_release(const Visit *visit);
Reply answer_retry(const Visit *visit);
Reply answer_replicas(const Visit *visit);
Reply answer_replica_table(const Visit *visit);
Reply answer_batches(const Visit *visit);
