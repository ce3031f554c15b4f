# Untested: no container engine has built this file. Its context is the root of the repository.
FROM node:24-bookworm AS build
WORKDIR /app
COPY package.json package-lock.json ./
# This image has the compiler that better-sqlite3 needs where it has no prebuilt binary.
RUN npm ci --ignore-scripts && npm rebuild better-sqlite3
COPY tsconfig.json ./
COPY connectors connectors
COPY src src
COPY scripts scripts
RUN npm run build && npm prune --omit=dev --ignore-scripts && chmod +x dist/src/cli/main.js

FROM node:24-bookworm-slim
COPY package.json LICENSE /app/
COPY config /app/config
COPY policies /app/policies
COPY rules /app/rules
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
RUN ln -s /app/dist/src/cli/main.js /usr/local/bin/hearthgate && install -d -o node -g node -m 700 /hearthgate
USER node
WORKDIR /hearthgate
VOLUME /hearthgate
EXPOSE 8470
# It finds the daemon whatever its port, and under TLS too.
HEALTHCHECK --start-period=1m CMD ["hearthgate", "healthy"]
ENTRYPOINT ["hearthgate"]
CMD ["run"]
