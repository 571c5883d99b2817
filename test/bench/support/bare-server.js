// The yardstick for /sync: Fastify parses the same body and serialises the same reply. Usage: bare-server.js PORT REPLY
import { fastify } from 'fastify';

const reply = JSON.parse(process.argv[3]);
await fastify()
  .post('/sync', () => reply)
  .listen({ host: '127.0.0.1', port: Number(process.argv[2]) });
console.log('Listening at', process.argv[2]);
