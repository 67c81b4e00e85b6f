openapi: 3.1.0
info:
  title: daybook
  version: 1.0.0
  description: Queries over the day-by-day history of a book of contracts, within each user's rights.
servers:
  - url: ../..
security:
  - token: []

paths:
  /api/v1/query:
    post:
      summary: The answer to a query, within the user's rights
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Query"}
            example: {by: [region], measures: [balance], totals: [[]]}
      responses:
        "200":
          description: The answer
          headers:
            Cache-Status:
              description: Whether the answer came from the server's cache
              schema: {type: string, enum: ["daybook; hit", "daybook; fwd=miss"]}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Answer"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/pivot:
    post:
      summary: One window of a pivot table, within the user's rights
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Pivot"}
            example: {rows: {fields: [region]}, values: [balance]}
      responses:
        "200":
          description: The window's lines and figures
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Page"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/report:
    post:
      summary: One of the loan reports, within the user's rights
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ReportRequest"}
            example: {report: roll, from: "2026-11-30", where: {region: North}}
      responses:
        "200":
          description: The report's tables
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Report"}
        "404": {$ref: "#/components/responses/Error"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/export:
    post:
      summary: All the rows of a query, a pivot or a report, from the roles that may export
      description: An export that cannot go on breaks its transfer.
      parameters:
        - {name: format, in: query, schema: {type: string, enum: [csv, xlsx], default: csv}}
        - name: table
          in: query
          description: Which of a report's tables a CSV holds, by default the first
          schema: {type: string}
        - name: download
          in: query
          description: Keep the file for `GET /api/v1/export/{id}`. A CSV then starts with a byte order mark
          schema: {type: boolean, default: false}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
                - $ref: "#/components/schemas/Query"
                - $ref: "#/components/schemas/Pivot"
                - $ref: "#/components/schemas/ReportRequest"
            example: {list: [region, balance]}
      responses:
        "200": {$ref: "#/components/responses/Export"}
        "202":
          description: With `download`, the file waits for a minute
          content:
            application/json:
              schema:
                type: object
                required: [id, rows, dates]
                properties:
                  id: {type: string}
                  rows: {type: integer}
                  dates:
                    description: The first and the last date that were read, or the only one
                    type: array
                    items: {type: string}
                  narrowed: {type: boolean}
                  marks: {$ref: "#/components/schemas/Marks"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/export/{id}:
    get:
      summary: An export that waits, once, for the session or token that asked for it
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Export"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/model:
    get:
      summary: The cubes, fields and measures that the user's roles show
      responses:
        "200":
          description: The model
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Model"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/openapi.json:
    get:
      summary: This description
      responses:
        "200":
          description: An OpenAPI document
          content:
            application/json:
              schema: {type: object, required: [openapi, paths]}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      summary: Prometheus metrics, for administrators and the role that `metrics_role` names
      responses:
        "200":
          description: The metrics
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /healthz:
    get:
      summary: Whether the server is up
      security: []
      responses:
        "200":
          description: It is
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}

  # Signing in, and accounts.
  /signin:
    get:
      summary: The sign-in page
      security: []
      parameters:
        - {name: next, in: query, schema: {type: string}}
        - {name: token, in: query, schema: {type: string}}
      responses:
        "200":
          description: The page
          content:
            text/html:
              schema: {type: string}
        "303":
          description: The printed link's token was right
        "401":
          description: The token no longer works
          content:
            text/html:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Start a session
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SignIn"}
          application/x-www-form-urlencoded:
            schema: {$ref: "#/components/schemas/SignIn"}
      responses:
        "200":
          description: For JSON, the user and a cookie
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Account"}
        "303":
          description: For the form, a cookie and the way to `next`
        "4XX":
          description: Wrong (401), without a role (403) or throttled (429)
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Error"}
            text/html:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}

  /signin.css:
    get:
      summary: The sign-in page's style
      security: []
      responses:
        "200":
          description: The file
          content:
            text/css:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}

  /signin.js:
    get:
      summary: The sign-in page's script
      security: []
      responses:
        "200":
          description: The file
          content:
            text/javascript:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}

  /signin.svg:
    get:
      summary: The sign-in page's icon
      security: []
      responses:
        "200":
          description: The file
          content:
            image/svg+xml:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}

  /signout:
    post:
      summary: End the cookie's session
      security: []
      responses:
        "303":
          description: To the sign-in page
        default: {$ref: "#/components/responses/Error"}

  /api/v1/me:
    get:
      summary: Whose rights apply
      responses:
        "200":
          description: The user
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Me"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/me/password:
    post:
      summary: Change one's own password, which ends one's other sessions
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PasswordChange"}
      responses:
        "200":
          description: The user
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Account"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/users:
    get:
      summary: List the users, as an administrator
      responses:
        "200":
          description: The users
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Accounts"}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Add a user, as an administrator
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/UserChange"}
      responses:
        "201":
          description: The user
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Account"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/users/{name}:
    patch:
      summary: Change a user, as an administrator
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/UserChange"}
      responses:
        "200":
          description: The user
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Account"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Remove a user, as an administrator
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Error"}

  /api/v1/tokens:
    get:
      summary: List tokens, as an administrator
      parameters:
        - {name: user, in: query, schema: {type: string}}
      responses:
        "200":
          description: Rows of id, user, label and created
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Listing"}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Make a token, as an administrator
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TokenRequest"}
      responses:
        "201":
          description: The token, which is not shown again
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Token"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/tokens/{id}:
    delete:
      summary: Revoke a token, as an administrator
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Error"}

  /api/v1/audit:
    get:
      summary: Read the audit trail, newest first, as an administrator
      parameters:
        - {name: user, in: query, schema: {type: string}}
        - name: action
          in: query
          schema:
            enum: [sign_in, sign_in_failed, sign_in_throttled, sign_out, drill_through, follow, export, view_as,
                   user_added, user_changed, user_removed, token_added, token_revoked, roles_changed,
                   refresh_started, refresh_cancelled, archive_started, restore_started, restore_released, batch_retried,
                   table_paused, table_resumed, table_copied]
        - {name: from, in: query, schema: {type: string}}
        - {name: to, in: query, schema: {type: string}}
        - {name: text, in: query, schema: {type: string}}
        - {name: before, in: query, schema: {type: integer}}
        - {name: limit, in: query, schema: {type: integer}}
      responses:
        "200":
          description: Rows of id, time, user, action, client, cube and detail
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Listing"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/roles:
    get:
      summary: List the roles
      responses:
        "200":
          description: Only an administrator gets the attributes that each reads
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Roles"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/views:
    get:
      summary: List the saved views that the user owns or may read
      responses:
        "200":
          description: By name, without their states
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Views"}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Save a view
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ViewChange"}
      responses:
        "201":
          description: The view
          content:
            application/json:
              schema: {$ref: "#/components/schemas/View"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/views/{id}:
    get:
      summary: Read a saved view
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
      responses:
        "200":
          description: Unless the user wrote it or is an administrator, its state names only their own members
          content:
            application/json:
              schema: {$ref: "#/components/schemas/View"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      summary: Change a view, as its owner or an administrator; or pin it, as any reader
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ViewChange"}
      responses:
        "200":
          description: The view
          content:
            application/json:
              schema: {$ref: "#/components/schemas/View"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Delete a view, as its owner or an administrator
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Error"}

  /api/v1/freshness:
    get:
      summary: Tell when each of the user's cubes was last loaded
      responses:
        "200":
          description: The version rises with each load
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Freshness"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/status:
    get:
      summary: Give the rows of `daybook status`, as an administrator
      responses:
        "200":
          description: Rows of cube, state, first, last, dates, rows and detail
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Listing"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/dates:
    get:
      summary: List a cube's loaded dates, as an administrator
      parameters:
        - {name: cube, in: query, schema: {type: string}}
      responses:
        "200":
          description: >-
            Rows of date, rows, loaded, store and held_until. The store is mart, history or both.
            held_until is the last day on which a restored date stays in the mart, or null
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Listing"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/jobs:
    get:
      summary: List the running jobs of every process, and each cube's next and last, as an administrator
      responses:
        "200":
          description: At most one for each cube
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Jobs"}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Start a refresh, as an administrator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                cube: {type: string, description: "Default: every cube"}
                from: {type: string, format: date}
                to: {type: string, format: date}
                accept: {type: boolean, description: Publish what is held}
      responses:
        "202":
          description: The cubes whose refresh is about to start. If one has a job running, the status is 409
          content:
            application/json:
              schema: {$ref: "#/components/schemas/CubeNames"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/jobs/cancel:
    post:
      summary: Cancel running jobs and wait until they have gone, as an administrator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                cube: {type: string, description: "Default: every cube"}
      responses:
        "200":
          description: The cubes whose job was stopped
          content:
            application/json:
              schema: {$ref: "#/components/schemas/CubeNames"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/replicas:
    get:
      summary: Tell how each replica, stream and table stands, as an administrator
      responses:
        "200":
          description: The model's replicas, and then those that it has dropped and that are not yet removed
          content:
            application/json:
              schema:
                type: object
                required: [replicas]
                properties:
                  replicas: {type: array, items: {$ref: "#/components/schemas/Replica"}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/replicas/tables:
    post:
      summary: Pause or resume a replica's table, or copy it again, as an administrator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [replica, table, action]
              additionalProperties: false
              properties:
                replica: {type: string}
                table: {type: string, description: As the list of replicas names it}
                action: {enum: [pause, resume, copy]}
      responses:
        "202":
          description: It is done within a second or so, or else when the replica next runs
          content:
            application/json:
              schema:
                type: object
                required: [asked]
                properties:
                  asked: {enum: [pause, resume, copy]}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/batches:
    get:
      summary: Read the batch log, newest first, as an administrator
      parameters:
        - {name: cube, in: query, schema: {type: string}}
        - {name: job, in: query, schema: {enum: [load, archive, summary, restore, purge, undo, close, reconcile]}}
        - {name: outcome, in: query, schema: {type: string}}
        - {name: completed, in: query, schema: {type: boolean}}
        - {name: date, in: query, description: Among the batch's dates, schema: {type: string}}
        - {name: from, in: query, description: Its dates reach this one or a later one, schema: {type: string}}
        - {name: to, in: query, description: Its dates reach this one or an earlier one, schema: {type: string}}
        - {name: since, in: query, description: "Its time is not before this day or minute, in the server's zone", schema: {type: string}}
        - {name: until, in: query, description: Its time is not after this day or minute, schema: {type: string}}
        - {name: text, in: query, description: "In its detail, error or tables", schema: {type: string}}
        - {name: before, in: query, schema: {type: integer}}
        - {name: limit, in: query, schema: {type: integer}}
      responses:
        "200":
          description: >-
            Rows of batch, time, cube, outcome, first, last, rows, seconds, detail, job, source_store, source_table,
            target_store, target_table, started, finished, granularity, operation, completed, error and retries.
            A batch that is running or was interrupted has no finished and no seconds
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Listing"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/batches/{id}/retry:
    post:
      summary: Run a failed, cancelled or interrupted batch again, as an administrator
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
      responses:
        "202": {$ref: "#/components/responses/Starting"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/archives:
    post:
      summary: Start `daybook archive` for a cube, as an administrator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [cube]
              additionalProperties: false
              properties:
                cube: {type: string}
      responses:
        "202": {$ref: "#/components/responses/Starting"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/restores:
    post:
      summary: Start `daybook restore`, as an administrator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [cube, from, to]
              additionalProperties: false
              properties:
                cube: {type: string}
                from: {type: string, format: date}
                to: {type: string, format: date}
                days: {type: integer, minimum: 0, maximum: 36600, description: "How long they are held. Default: restore_for"}
      responses:
        "202": {$ref: "#/components/responses/Starting"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Release a cube's restored dates, or those of a range, as an administrator
      parameters:
        - {name: cube, in: query, required: true, schema: {type: string}}
        - {name: from, in: query, schema: {type: string}}
        - {name: to, in: query, schema: {type: string}}
      responses:
        "202": {$ref: "#/components/responses/Starting"}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  responses:
    Export:
      description: The file
      headers:
        Daybook-Rows:
          description: How many rows it has, without the header and the totals
          schema: {type: integer}
        Daybook-Restated:
          description: How many of the dates that it reads were restated, if any
          schema: {type: integer}
        Daybook-Carried:
          description: How many of the dates that it reads have rows that are carried forward, if any
          schema: {type: integer}
        Daybook-Narrowed:
          description: Present if rows that the user's plain totals include are left out
          schema: {type: boolean}
      content:
        text/csv:
          schema: {type: string}
        application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
          schema: {type: string}
    Starting:
      description: The cube whose job is about to start. If it has a job running, the status is 409
      content:
        application/json:
          schema: {$ref: "#/components/schemas/CubeNames"}
    Error:
      description: A refusal or a failure
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
  schemas:
    Error:
      type: object
      required: [error]
      additionalProperties: false
      properties:
        error: {$ref: "#/components/schemas/Complaint"}
    Complaint:
      type: object
      required: [message, hint]
      additionalProperties: false
      properties:
        message: {type: string}
        hint: {type: [string, "null"]}
        archived: {const: true, description: "With status 409: the answer needs detail that only the history store has"}
    Names:
      type: array
      items: {type: string}
    Dates:
      type: array
      items: {type: string, format: date}
    Query:
      type: object
      additionalProperties: false
      properties:
        cube: {type: string}
        by: {$ref: "#/components/schemas/Names"}
        measures: {$ref: "#/components/schemas/Names"}
        list: {$ref: "#/components/schemas/Names"}
        where: {type: object, description: Conditions by field}
        having: {type: object, description: Conditions by measure}
        totals: {type: array, items: {$ref: "#/components/schemas/Names"}}
        order: {$ref: "#/components/schemas/Names"}
        offset: {type: integer, minimum: 0}
        limit: {type: integer, minimum: 0}
        dates: {enum: [all]}
        version: {type: boolean, description: Adds the version of the data to the answer}
        define: {$ref: "#/components/schemas/Define"}
        detail: {type: boolean}
        units: {type: boolean, description: "Adds a column with the currency of each measure"}
        behind: {$ref: "#/components/schemas/ReportRequest"}
        store: {enum: [current, history, both]}
        skip: {type: array, items: {enum: [cache, aggregates]}}
    ReportRequest:
      type: object
      description: Each report refuses the keys that are not its own
      required: [report]
      additionalProperties: false
      properties:
        report: {enum: [roll, bridge, vintage, managers, worklist, find, contract, borrower]}
        cube: {type: string}
        from: {type: string, description: "The earlier date, or the first day that counts"}
        to: {type: string, description: "The report's date, by default the latest"}
        where: {type: object, description: Conditions by field}
        define: {$ref: "#/components/schemas/Define"}
        by: {type: string, description: "For bridge, vintage and managers: the field to split by"}
        months: {type: integer, minimum: 0, maximum: 120, description: For roll}
        explain: {enum: [balance, par], description: For bridge}
        par: {type: integer, minimum: 0, description: "For bridge and managers: the days of PAR"}
        late: {type: integer, minimum: 0, description: "For vintage and managers: late is more than these days"}
        period: {enum: [month, quarter], description: For vintage}
        change: {enum: [fell_late, relapsed, worse], description: For worklist}
        offset: {type: integer, minimum: 0, description: For worklist}
        limit: {type: integer, minimum: 0, description: "For bridge, vintage, worklist and find"}
        text: {type: string, description: "For find: the start of a number"}
        key: {type: array, items: {type: [string, number, boolean]}, description: For contract and borrower}
        store: {enum: [current, both], description: "For find, contract and borrower: `both` reads archived days too"}
        figure: {type: object, description: "Only under a query's `behind`: the figure whose contracts it reads"}
    Report:
      type: object
      required: [report, cube, to, settings, notes, tables, version, ms]
      additionalProperties: false
      properties:
        report: {type: string}
        cube: {type: string}
        from: {type: string}
        to: {type: string}
        settings: {type: object, description: "The report's own keys, with their defaults"}
        notes: {type: array, items: {type: string}}
        tables: {type: object, additionalProperties: {$ref: "#/components/schemas/Listing"}}
        restricted: {type: boolean, description: The user's roles show only some of the book}
        narrowed: {type: boolean}
        marks: {$ref: "#/components/schemas/Marks"}
        grain: {$ref: "#/components/schemas/Grain"}
        mixed: {type: string, description: "The field in which some amounts differ, so that they are mixed"}
        followed: {type: boolean, description: "A role's `follow` showed it, and the look was audited"}
        version: {type: integer}
        ms: {type: number}
    Rows:
      type: array
      items:
        type: array
        items:
          description: A decimal is a string, and a blank is null
          type: [string, number, boolean, "null", object]
          required: [is]
          properties:
            is: {enum: [absent, moved, unloaded, mixed]}
    Answer:
      type: object
      required: [columns, rows, count, dates, ms]
      additionalProperties: false
      properties:
        columns: {$ref: "#/components/schemas/Names"}
        rows: {$ref: "#/components/schemas/Rows"}
        count: {type: integer, description: The rows before offset and limit}
        totals:
          type: array
          items:
            type: object
            required: [by, rows]
            additionalProperties: false
            properties:
              by: {$ref: "#/components/schemas/Names"}
              rows: {$ref: "#/components/schemas/Rows"}
        dates: {$ref: "#/components/schemas/Dates"}
        version: {type: integer, description: Rises with each load}
        ms: {type: number}
        scanned: {type: integer}
        narrowed: {type: boolean, description: It leaves out rows that the user's plain totals include}
        marks: {$ref: "#/components/schemas/Marks"}
        grain: {$ref: "#/components/schemas/Grain"}
    Grain:
      type: object
      description: >-
        The first day that is kept by the day, by the month and by the year, where it has a beginning. An answer has
        it if summaries or kept days stand in for archived dates
      required: [days]
      additionalProperties: {type: string, format: date}
    Marks:
      type: object
      description: By date, those of the dates used that were restated or have carried rows. Absent if there are none
      additionalProperties:
        type: object
        additionalProperties: false
        properties:
          restated: {type: string, description: "When its rows last changed, in UTC"}
          carried:
            type: object
            description: For each feed on its day off, the date whose rows stand in
            additionalProperties: {type: string, format: date}
    Define:
      type: object
      description: Bands and formulas for this request alone, by name, as the model spells them
      additionalProperties: false
      properties:
        bands: {type: object}
        measures: {type: object}
    Figure:
      description: A measure's name, or how to show it
      type: [string, object]
      required: [measure]
      additionalProperties: false
      properties:
        measure: {type: string}
        show:
          enum: [value, share_of_row, share_of_column, share_of_parent, share_of_total, change, change_percent]
        since: {type: string, description: A date or a step}
    Side:
      type: object
      additionalProperties: false
      properties:
        fields: {$ref: "#/components/schemas/Names"}
        depth: {type: integer, minimum: 0}
        open: {$ref: "#/components/schemas/Rows"}
        closed: {$ref: "#/components/schemas/Rows"}
        sort:
          type: object
          additionalProperties: false
          properties:
            by: {$ref: "#/components/schemas/Figure"}
            at: {type: array}
            except: {type: array}
            descending: {type: boolean}
        keep:
          type: array
          items:
            type: object
            required: [field, by]
            additionalProperties: false
            properties:
              field: {type: string}
              by: {$ref: "#/components/schemas/Figure"}
              at: {type: array}
              except: {type: array}
              top: {type: integer, minimum: 0}
              bottom: {type: integer, minimum: 0}
              test: {description: As in having}
              others: {type: boolean}
        only:
          type: object
          additionalProperties: false
          properties:
            at: {type: array}
            except: {type: array}
    Pivot:
      type: object
      additionalProperties: false
      properties:
        cube: {type: string}
        where: {type: object, description: Conditions by field}
        define: {$ref: "#/components/schemas/Define"}
        rows: {$ref: "#/components/schemas/Side"}
        columns: {$ref: "#/components/schemas/Side"}
        values: {type: array, items: {$ref: "#/components/schemas/Figure"}}
        window:
          type: object
          additionalProperties: false
          properties:
            row: {type: integer, minimum: 0}
            rows: {type: integer, minimum: 0}
            column: {type: integer, minimum: 0}
            columns: {type: integer, minimum: 0}
        store: {enum: [current, history, both]}
        skip: {type: array, items: {enum: [cache, aggregates]}}
    Lines:
      type: object
      required: [count, first, left_out, lines]
      additionalProperties: false
      properties:
        count: {type: integer}
        first: {type: integer}
        left_out: {type: integer}
        lines:
          type: array
          items:
            type: object
            required: [path]
            additionalProperties: false
            properties:
              path: {type: array}
              except: {type: array, description: The line holds the children of path but for these}
              open: {type: boolean}
              date: {type: string, format: date}
    Cells:
      type: array
      description: For each column, the values, or null where there are no rows
      items: {type: [array, "null"]}
    Page:
      type: object
      required: [rows, columns, values, cells, total, dates, version, ms]
      additionalProperties: false
      properties:
        rows: {$ref: "#/components/schemas/Lines"}
        columns: {$ref: "#/components/schemas/Lines"}
        values:
          type: array
          items:
            type: object
            required: [type]
            additionalProperties: false
            properties:
              type: {type: string}
              scale: {type: integer}
              format: {type: string}
              units: {type: array, items: {type: string}, description: The currencies of the figures in the window}
              linear: {type: boolean, description: On one date the members' figures add up}
              since: {type: string, format: date}
              since_dates: {$ref: "#/components/schemas/Dates"}
        cells: {type: array, items: {$ref: "#/components/schemas/Cells"}}
        total: {$ref: "#/components/schemas/Cells"}
        dates: {$ref: "#/components/schemas/Dates"}
        version: {type: integer}
        ms: {type: number}
        narrowed: {type: boolean}
        marks: {$ref: "#/components/schemas/Marks"}
        grain: {$ref: "#/components/schemas/Grain"}
    Model:
      type: object
      required: [title, cubes]
      additionalProperties: false
      properties:
        title: {type: string}
        cubes: {type: array, items: {$ref: "#/components/schemas/Cube"}}
        fault: {$ref: "#/components/schemas/Complaint"}
    Cube:
      type: object
      required: [name, label, kind, date, key, rights, dates, fields, hierarchies, measures]
      additionalProperties: false
      properties:
        name: {type: string}
        label: {type: string}
        kind: {enum: [snapshots, events]}
        date: {type: string}
        key: {$ref: "#/components/schemas/Names"}
        partial_key: {type: boolean, description: "True if the user's roles hide a part of the key, which `key` then lacks"}
        rights:
          type: object
          required: [all_rows, all_detail, export]
          additionalProperties: false
          properties:
            all_rows: {type: boolean}
            all_detail: {type: boolean}
            export: {type: boolean}
        loans:
          type: object
          description: The field of each part of `loans:` that the user may see, and `currency` for the `per` of its amounts
          additionalProperties: {type: string}
        dates: {$ref: "#/components/schemas/Dates"}
        keep:
          type: object
          description: Present if the cube has `keep:`
          required: [restore_days]
          properties:
            restore_days: {type: integer}
        grain: {$ref: "#/components/schemas/Grain"}
        stores:
          type: object
          description: >-
            Present once dates are archived. The dates whose rows each store has, and those of which only a summary
            is left. "both" has those of current and history
          required: [current, history, purged]
          additionalProperties: {$ref: "#/components/schemas/Dates"}
        summarised:
          type: object
          description: With stores. The names that every summary holds
          required: [fields, measures]
          additionalProperties: {$ref: "#/components/schemas/Names"}
        marks: {$ref: "#/components/schemas/Marks"}
        fields: {type: array, items: {$ref: "#/components/schemas/Field"}}
        hierarchies:
          type: array
          items:
            type: object
            required: [name, label, levels]
            additionalProperties: false
            properties:
              name: {type: string}
              label: {type: string}
              levels: {$ref: "#/components/schemas/Names"}
        measures: {type: array, items: {$ref: "#/components/schemas/Measure"}}
    Field:
      type: object
      required: [name, label, kind, column, type]
      additionalProperties: false
      properties:
        name: {type: string}
        label: {type: string}
        kind: {enum: [column, band, year, quarter, month, day]}
        column: {type: string}
        narrows: {type: boolean}
        type: {type: string}
        scale: {type: integer}
        labels: {$ref: "#/components/schemas/Names"}
    Measure:
      type: object
      required: [name, label, kind, over_time, type]
      additionalProperties: false
      properties:
        name: {type: string}
        label: {type: string}
        kind: {enum: [count, distinct, sum, min, max, average, formula]}
        over_time: {enum: [last, pool, operands, sum, average, min, max]}
        per: {type: string, description: "The field across which it, or an operand, is never added up"}
        format: {type: string}
        field: {type: string}
        where: {type: object}
        operands: {$ref: "#/components/schemas/Names"}
        type: {type: string}
        scale: {type: integer}
        labels: {$ref: "#/components/schemas/Names"}

    # Accounts.
    SignIn:
      type: object
      required: [name, password]
      additionalProperties: false
      properties:
        name: {type: string}
        password: {type: string}
        next: {type: string, description: Only in the form}
    PasswordChange:
      type: object
      required: [current, new]
      additionalProperties: false
      properties:
        current: {type: string}
        new: {type: string}
    Me:
      type: object
      required: [name, roles, attributes, is_admin, has_password, by, viewer]
      additionalProperties: false
      properties:
        name: {type: string}
        roles: {$ref: "#/components/schemas/Names"}
        attributes: {type: object, additionalProperties: {$ref: "#/components/schemas/Names"}}
        is_admin: {type: boolean}
        has_password: {type: boolean}
        by: {enum: [token, session, link]}
        viewer: {type: [string, "null"], description: The administrator who sent Daybook-As}
    Account:
      type: object
      required: [name, roles, attributes, source, has_password]
      additionalProperties: false
      properties:
        name: {type: string}
        roles: {$ref: "#/components/schemas/Names"}
        attributes: {type: object, additionalProperties: {$ref: "#/components/schemas/Names"}}
        source: {enum: [local, directory]}
        has_password: {type: boolean}
        warnings: {$ref: "#/components/schemas/Names"}
    Accounts:
      type: object
      required: [users]
      additionalProperties: false
      properties:
        users: {type: array, items: {$ref: "#/components/schemas/Account"}}
    UserChange:
      type: object
      additionalProperties: false
      properties:
        name: {type: string, description: Only for a new user}
        roles: {$ref: "#/components/schemas/Names"}
        attributes: {type: object, additionalProperties: {type: [string, array, "null"], items: {type: string}}}
        password: {type: [string, "null"]}
    TokenRequest:
      type: object
      required: [user]
      additionalProperties: false
      properties:
        user: {type: string}
        label: {type: string}
    Token:
      type: object
      required: [id, token]
      additionalProperties: false
      properties:
        id: {type: integer}
        token: {type: string}
    Listing:
      type: object
      required: [columns, rows, count]
      additionalProperties: false
      properties:
        columns: {$ref: "#/components/schemas/Names"}
        rows: {type: array, items: {type: array}}
        count: {type: integer}
    Roles:
      type: object
      required: [roles]
      properties:
        roles:
          type: array
          items:
            type: object
            required: [name, attributes]
            properties:
              name: {type: string}
              attributes: {$ref: "#/components/schemas/Names"}

    # Saved views.
    ViewState:
      type: object
      required: [cube, rows, columns, values, filters]
      properties:
        cube: {type: string}
        store: {enum: [history, both]}
        rows: {$ref: "#/components/schemas/ViewSide"}
        columns: {$ref: "#/components/schemas/ViewSide"}
        values: {type: array, items: {type: object, required: [measure]}}
        filters:
          type: array
          items:
            oneOf:
              - {type: object, required: [field, values, exclude]}
              - {type: object, required: [field, from, to, blanks]}
              - {type: object, required: [field, match, text, exclude]}
        dates: {type: object, description: "from and to, or a quick range. Without it the view follows the latest date"}
        compare: {type: string, description: A date or a step}
        define: {$ref: "#/components/schemas/Define"}
        chart: {enum: [trend, bars, heat]}
        drill: {type: object}
    ViewSide:
      allOf: [{$ref: "#/components/schemas/Side"}]
      required: [fields, depth, open, closed, keep]
    ViewChange:
      type: object
      description: A new view needs name and state
      additionalProperties: false
      properties:
        name: {type: string}
        state: {$ref: "#/components/schemas/ViewState"}
        roles: {$ref: "#/components/schemas/Names"}
        everyone: {type: boolean, description: Shares it with every user}
        featured: {type: boolean, description: Pins it for all its readers. Only for an administrator}
        pinned: {type: boolean, description: For this user alone}
    View:
      type: object
      required: [id, name, owner, former_owner, roles, everyone, featured, pinned, changed, may_change, outline]
      additionalProperties: false
      properties:
        id: {type: integer}
        name: {type: string}
        owner: {type: [string, "null"], description: Null if it belongs to the administrators}
        former_owner: {type: [string, "null"], description: The removed user who shared it}
        roles: {$ref: "#/components/schemas/Names"}
        everyone: {type: boolean}
        featured: {type: boolean}
        pinned: {type: boolean}
        changed: {type: string, format: date-time}
        may_change: {type: boolean}
        outline: {type: [object, "null"], description: The names in its layout. Null if the user cannot open it}
        state: {$ref: "#/components/schemas/ViewState"}
    Views:
      type: object
      required: [views]
      properties:
        views: {type: array, items: {$ref: "#/components/schemas/View"}}

    # Loading.
    Freshness:
      type: object
      required: [version, cubes]
      properties:
        version: {type: integer}
        cubes:
          type: array
          items:
            type: object
            required: [name, loaded]
            properties:
              name: {type: string}
              loaded: {type: [string, "null"], format: date-time}
    CubeNames:
      type: object
      required: [cubes]
      properties:
        cubes: {type: array, items: {type: string}}

    Replica:
      type: object
      required: [name, state, running, from, to, told, next_reconciliation, warning, streams]
      additionalProperties: false
      properties:
        name: {type: string}
        state: {enum: [running, not running, not started, dropped]}
        running: {type: boolean}
        from: {type: [string, "null"]}
        to: {type: [string, "null"]}
        told: {type: [string, "null"], description: When its process last told how it stands}
        next_reconciliation: {type: [string, "null"]}
        warning:
          description: What to do about one that is not running
          oneOf: [{$ref: "#/components/schemas/Complaint"}, {type: "null"}]
        streams: {type: array, items: {$ref: "#/components/schemas/ReplicaStream"}}

    ReplicaStream:
      type: object
      required: [stream, state, lag, rate, backlog, retained, unit, caught_up, applied, error, tables]
      additionalProperties: false
      properties:
        stream: {type: integer}
        state: {enum: [starting, copying, streaming, idle, retrying, failed, not running]}
        lag: {type: [number, "null"], description: Seconds}
        rate: {type: [number, "null"], description: Changes a second}
        backlog: {type: [integer, "null"], description: What is still to be read}
        retained: {type: [integer, "null"], description: What the source keeps for it}
        unit: {enum: [bytes, changes, null], description: Of the backlog and what is retained}
        caught_up: {type: [string, "null"], description: All that committed before this time is applied}
        applied: {type: [integer, "null"], description: Changes since its process started}
        error: {$ref: "#/components/schemas/ReplicaError"}
        tables: {type: array, items: {$ref: "#/components/schemas/ReplicaTable"}}

    ReplicaTable:
      type: object
      required: [table, target, state, copied, expected, applied, rate, lag, error, reconciled, asked]
      additionalProperties: false
      properties:
        table: {type: string}
        target: {type: [string, "null"]}
        state: {enum: [waiting, copying, catching up, streaming, paused, stopped, not running]}
        copied: {type: [integer, "null"], description: Rows that its copy has read}
        expected: {type: [integer, "null"]}
        applied: {type: [integer, "null"]}
        rate: {type: [number, "null"]}
        lag: {type: [number, "null"]}
        error: {$ref: "#/components/schemas/ReplicaError"}
        asked: {enum: [pause, resume, copy, null], description: What is still to be done}
        reconciled:
          type: [object, "null"]
          required: [time, outcome, summary]
          properties:
            time: {type: string}
            seconds: {type: number}
            partial: {type: boolean, description: It looked at only some of the rows}
            outcome: {enum: [equal, different, repaired, failed]}
            summary: {type: string}
            rows: {type: integer}
            missing: {type: integer}
            extra: {type: integer}
            changed: {type: integer}
            repaired: {type: integer}
            error: {type: [string, "null"]}

    ReplicaError:
      type: [object, "null"]
      description: The last one, which may be over
      required: [message]
      properties:
        message: {type: string}
        hint: {type: [string, "null"]}
        time: {type: [string, "null"]}

    Run:
      type: [object, "null"]
      description: How a cube's last refresh, archive, or restore or release, ended
      required: [number, started, finished, outcome, detail]
      properties:
        number: {type: integer, description: Grows with each run}
        started: {type: string, format: date-time}
        finished: {type: string, format: date-time}
        outcome: {enum: [done, waiting, held, failed, cancelled]}
        detail: {type: string}
    Jobs:
      type: object
      required: [jobs, cubes]
      properties:
        cubes:
          type: array
          items:
            type: object
            required: [cube, next, last, last_archive, last_restore]
            properties:
              cube: {type: string}
              next:
                type: [object, "null"]
                required: [time, kind]
                properties:
                  time: {type: string, format: date-time}
                  kind: {enum: [scheduled, retry, poll]}
              last: {$ref: "#/components/schemas/Run"}
              last_archive: {$ref: "#/components/schemas/Run"}
              last_restore: {$ref: "#/components/schemas/Run"}
        jobs:
          type: array
          items:
            type: object
            required: [cube, job, started, stage, done, total, rows, expected, rate, seconds_left]
            properties:
              cube: {type: string}
              job: {enum: [refresh, archive, restore]}
              started: {type: [string, "null"], format: date-time}
              stage: {type: string}
              done: {type: integer}
              total: {type: integer, description: Steps known so far. More may come to light}
              rows: {type: integer, description: "Fetched in this stage, or else published so far"}
              expected: {type: [integer, "null"], description: The stage's rows in all}
              rate: {type: [integer, "null"], description: Rows a second}
              seconds_left: {type: [integer, "null"]}
