# Mail goes nowhere.
default:
  email_delivery:
    delivery_method: :test
