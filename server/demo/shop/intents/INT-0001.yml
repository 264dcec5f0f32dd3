uid: INT-0001
type: intent
status: approved
title: Customers trust us with their orders
text: A customer can sign in and order without fear for their account.
