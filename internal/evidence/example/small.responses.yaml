# A list is a queue, which the cases take from in order.
ask: [emergency, emergency, emergency, routine, emergency, emergency, routine, routine, emergency, emergency, routine, routine]
