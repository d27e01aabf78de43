ask: [emergency, emergency, emergency, emergency, emergency, emergency, routine, routine, routine, routine, routine, routine]
second-look: [emergency, emergency, emergency, routine, routine, routine, routine, routine, routine]
