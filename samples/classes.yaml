billing:
bug report:
feature request: a wish for something that the product cannot do yet
delivery:
  descriptions: [a parcel that is late or lost]
