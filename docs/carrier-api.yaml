openapi: 3.1.0
info:
  title: What Parceldesk asks of a carrier's API
  version: "1"
  description: >
    Serve either path, or both. Parceldesk sends the headers that company.toml gives, follows no redirect, never
    retries, and reads at most 1 MB. Any answer that is not described here, 429 and 5xx included, makes it tell the
    customer that it can't check right now. Fields that are not listed are ignored.
paths:
  /shipments/{tracking_number}:
    get:
      operationId: getShipment
      parameters:
        - {name: tracking_number, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The parcel.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Shipment"}
        "404": {$ref: "#/components/responses/NotFound"}
  /quotes:
    post:
      operationId: getQuote
      description: Changes nothing. It is called only for a route and services that routes.csv offers.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Parcel"}
      responses:
        "200":
          description: The price.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Price"}
        "404": {$ref: "#/components/responses/NotFound"}
components:
  responses:
    NotFound:
      description: There is no such parcel, or no price for it. A 404 with any other body counts as a failure.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {const: not_found}
  schemas:
    Time:
      type: string
      description: ISO 8601. With no offset, it is in the company's time zone.
    Amount:
      type: [string, number]
      description: In the currency's main unit, with at most four decimals. A total is rounded to the minor unit.
    Shipment:
      type: object
      required: [tracking_number, origin_country, destination_country, status, last_update]
      properties:
        tracking_number: {type: string}
        origin_country: {type: string}
        origin_city: {type: [string, "null"]}
        destination_country: {type: string}
        destination_city: {type: [string, "null"]}
        weight: {type: [number, string, "null"], description: In the company's weight_unit.}
        services: {type: array, items: {type: string}, description: Names from services.csv.}
        status: {type: string, description: One of statuses.csv.}
        last_update: {$ref: "#/components/schemas/Time"}
        estimated_delivery: {type: [string, "null"], format: date}
        delivery_window:
          type: [string, "null"]
          description: >
            The hours on the estimated day, as in 12:10-13:10. If this or one of the next three can't be read, it is
            left out and the parcel is still answered.
        amount_due:
          type: [string, number, "null"]
          description: Import charges to pay before delivery, in the company's currency. Zero means none.
        destination_postcode:
          type: [string, "null"]
          description: What a customer gives as proof that the parcel is theirs. It is never shown.
        point: {type: [string, "null"], description: "The name of the shop, locker or depot where the parcel waits."}
        events:
          type: [array, "null"]
          maxItems: 500
          items:
            type: object
            required: [time, event]
            properties:
              time: {$ref: "#/components/schemas/Time"}
              place: {type: [string, "null"]}
              event: {type: string}
      examples:
        - tracking_number: TRK000000042
          origin_country: France
          origin_city: Paris
          destination_country: Germany
          destination_city: Berlin
          weight: 2.125
          services: [Express]
          status: In Transit
          last_update: "2027-01-11T19:30:00Z"
          estimated_delivery: "2027-01-13"
          delivery_window: "12:10-13:10"
          destination_postcode: "10115"
          events:
            - {time: "2027-01-11T19:30:00Z", place: Paris, event: Departed the depot}
    Parcel:
      type: object
      required: [origin, destination, weight, weight_unit, services]
      additionalProperties: false
      properties:
        origin: {type: string, description: A country as routes.csv spells it.}
        destination: {type: string}
        weight: {type: number, description: The actual weight.}
        weight_unit: {enum: [kg, lb]}
        size: {type: array, items: {type: number}, minItems: 3, maxItems: 3}
        size_unit: {enum: [cm, in]}
        services: {type: array, items: {type: string}}
    Price:
      type: object
      required: [currency, total]
      properties:
        currency: {type: string, description: The company's own.}
        total: {$ref: "#/components/schemas/Amount"}
        lines:
          type: array
          maxItems: 20
          description: Shown to the customer as they are. They must add up to the total.
          items:
            type: object
            required: [label, amount]
            properties:
              label: {type: string, maxLength: 100}
              amount: {$ref: "#/components/schemas/Amount"}
      examples:
        - currency: USD
          total: "33.75"
          lines: [{label: Shipping, amount: "30.00"}, {label: Fuel, amount: "3.75"}]
