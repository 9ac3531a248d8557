import { MenuItem, TextField, type TextFieldProps } from "@mui/material";
import type { ReactElement } from "react";

interface Props<Value> extends Pick<TextFieldProps, "label" | "disabled" | "sx" | "slotProps"> {
  value: Value;
  /** A bare value is its own label. */
  options: (Value | [value: Value, label: string])[];
  onChange(value: Value): void;
}

/** One of many. */
export function Select<Value extends string>({
  options,
  onChange,
  ...field
}: Props<Value>): ReactElement {
  return (
    <TextField select {...field} onChange={({ target }) => onChange(target.value as Value)}>
      {options.map((option) => {
        const [value, label] = Array.isArray(option) ? option : [option, option];
        return (
          <MenuItem key={value} value={value}>
            {label}
          </MenuItem>
        );
      })}
    </TextField>
  );
}
