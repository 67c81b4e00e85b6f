openapi: 3.1.0
info:
  title: daybook
  version: "1"
  description: Queries over the day-by-day history of a book of contracts, within each user's rights.
servers:
  - url: ../..
security:
  - token: []

paths:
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
        error:
          type: object
          required: [message, hint]
          additionalProperties: false
          properties:
            message: {type: string}
            hint: {type: [string, "null"]}

    # Accounts.
