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
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Answer"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/export:
    post:
      summary: All of a query's rows, from the roles that may export
      description: An export that cannot go on breaks its transfer.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Query"}
            example: {list: [region, balance]}
      responses:
        "200":
          description: The rows
          headers:
            Daybook-Rows:
              description: How many rows follow, without the header and the totals
              schema: {type: integer}
          content:
            text/csv:
              schema: {type: string}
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

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  responses:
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
        store: {enum: [current]}
        skip: {type: array, items: {enum: [cache, aggregates]}}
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
        ms: {type: number}
        scanned: {type: integer}
        narrowed: {type: boolean, description: It leaves out rows that the user's plain totals include}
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
        rights:
          type: object
          required: [all_rows, all_detail, export]
          additionalProperties: false
          properties:
            all_rows: {type: boolean}
            all_detail: {type: boolean}
            export: {type: boolean}
        dates: {$ref: "#/components/schemas/Dates"}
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
        format: {type: string}
        field: {type: string}
        where: {type: object}
        operands: {$ref: "#/components/schemas/Names"}
        type: {type: string}
        scale: {type: integer}
        labels: {$ref: "#/components/schemas/Names"}

    # Accounts.
