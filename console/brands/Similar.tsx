import { Box, Button, Chip, Divider, Stack, Typography } from "@mui/material";
import type { ReactElement } from "react";
import { ofProfile, withQuery } from "../api/admin.ts";
import { useCluster } from "../api/cluster.ts";
import { useApi } from "../api/hooks.ts";
import type { BrandProducts, SimilarBrands } from "../api/types.ts";
import { UnlessRefused } from "../auth/ClusterSignIn.tsx";
import { Columns, Panel } from "../layout/Screen.tsx";
import { Empty, Loaded } from "../layout/states.tsx";
import { Products } from "../products/Products.tsx";

const BRANDS_SHOWN = 6;
const PRODUCTS_SHOWN = 4;

function Range({ profile, brand }: { profile: string; brand: string }): ReactElement {
  const query = useApi<BrandProducts>(
    withQuery(ofProfile(profile, "brands", "products"), { brand, size: PRODUCTS_SHOWN }),
    { staleTime: 60_000 },
  );
  return (
    <Loaded query={query} height={120}>
      {({ products }) => <Products profile={profile} products={products} least={72} />}
    </Loaded>
  );
}

interface Props {
  profile: string;
  index: string;
  brand: string;
  onBrand(brand: string): void;
}

export function Similar({ profile, index, brand, onBrand }: Props): ReactElement {
  const query = useCluster<SimilarBrands>({
    path: `${encodeURIComponent(index)}/_lookalike/brands/${encodeURIComponent(brand)}?size=${BRANDS_SHOWN}`,
  });
  return (
    <UnlessRefused error={query.error}>
      <Panel title={`Like ${query.data?.brand ?? brand}`}>
        <Loaded query={query} height={420}>
          {({ similar }) => (
            <Stack spacing={1.5} divider={<Divider />} aria-busy={query.isPlaceholderData}>
              <Columns least={300}>
                <Typography variant="body2" color="textSecondary">
                  Its own products are shown first. Under each similar brand are the words that both
                  use.
                </Typography>
                <Range profile={profile} brand={brand} />
              </Columns>
              {similar.length === 0 && <Empty title="No brand shares its words" />}
              {similar.map(({ brand: other, score, terms }) => (
                <Columns key={other} least={300}>
                  <Box>
                    <Button
                      onClick={() => onBrand(other)}
                      sx={{ ml: -1, minWidth: 0, textAlign: "left" }}
                    >
                      {other}
                    </Button>
                    <Typography variant="caption" color="textSecondary">
                      {score.toFixed(2)}
                    </Typography>
                    <Stack direction="row" sx={{ gap: 0.5, flexWrap: "wrap" }}>
                      {terms.map((term) => (
                        <Chip key={term} label={term} />
                      ))}
                    </Stack>
                  </Box>
                  <Range profile={profile} brand={other} />
                </Columns>
              ))}
            </Stack>
          )}
        </Loaded>
      </Panel>
    </UnlessRefused>
  );
}
