uid: INT-0001
type: intent
status: approved
title: Accounts stay with their owners
text: Nobody can act as another person.
